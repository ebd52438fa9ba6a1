package gcs

import (
	"context"
	"encoding/json"
	"io"
	"net/url"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/backend"
)

// lockPatience is how long a state that has arrived waits for word of its lock.
// It leaves time for the download.
func lockPatience(ctx context.Context) time.Duration {
	const most = 2 * time.Second
	if deadline, limited := ctx.Deadline(); limited {
		return min(most, time.Until(deadline)/2)
	}
	return most
}

// lock reads a record that is never encrypted with the customer's key.
func (s *store) lock(ctx context.Context, user grant, workspace string) *backend.Lock {
	const maxRecordSize = 64 << 10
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
	var lock backend.Lock
	_ = json.NewDecoder(io.LimitReader(record, maxRecordSize)).Decode(&lock) // it is held, whatever the record says
	return &lock
}
