package gcs

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/rest"
)

// lock reads a record that is never encrypted with the customer's key.
func (s *store) lock(ctx context.Context, user grant, workspace string) (*backend.Lock, error) {
	object := s.lockObject(workspace)
	if object == "" {
		return nil, nil
	}
	response, err := user.request(s.address(object, url.Values{"alt": {"media"}})).Send(ctx, s.client())
	refusal, _ := errors.AsType[rest.Refusal](err)
	if refusal.Status == http.StatusNotFound || refusal.Status == http.StatusForbidden {
		return nil, nil
	}
	if err != nil {
		return nil, s.failure(reading, user.who, err)
	}
	record := response.Body
	defer record.Close()
	return backend.ParseLock(record), nil
}
