package gcs

import (
	"context"
	"net/url"

	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// lock reads a record that is never encrypted with the customer's key.
func (s *store) lock(ctx context.Context, user grant, workspace string) *backend.Lock {
	object := s.lockObject(workspace)
	if object == "" {
		return nil
	}
	response, err := user.request(s.address(object, url.Values{"alt": {"media"}})).Send(ctx, s.client())
	if err != nil {
		return nil
	}
	record := response.Body
	defer record.Close()
	return backend.ParseLock(record)
}
