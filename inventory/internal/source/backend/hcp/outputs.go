package hcp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"encoding/json"

	"golang.org/x/sync/errgroup"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/rest"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

type output struct {
	Name string `json:"name"`
	printed
}

// printed is an output as `terraform output -json` prints it. The value stays text, which keeps numbers exact.
type printed struct {
	Sensitive bool            `json:"sensitive"`
	Value     json.RawMessage `json:"value"`
}

// outputs needs only the right to read outputs.
func (a api) outputs(ctx context.Context, w workspace) (io.ReadCloser, error) {
	outputs, err := a.currentOutputs(ctx, w)
	if notFound(err) {
		needed := w.Attributes.Permissions.ReadOutputs
		if needed == nil && !denied(w.Attributes.Permissions.ReadState) {
			needed = w.Attributes.Permissions.ReadState // it includes the lesser right
		}
		err = w.absent("outputs", needed, "Give it the right to read outputs.")
	}
	if err != nil {
		return nil, err
	}
	outputs, err = a.reveal(ctx, outputs)
	if err != nil {
		return nil, err
	}
	byName := map[string]printed{}
	for _, out := range outputs {
		byName[out.Attributes.Name] = out.Attributes.printed
	}
	text, err := json.Marshal(byName)
	return backend.Outputs{ReadCloser: io.NopCloser(bytes.NewReader(text))}, err
}

// currentOutputs waits while the server extracts them from a new state.
func (a api) currentOutputs(ctx context.Context, w workspace) ([]resource[output], error) {
	const maxTries = 30 // each with the client's own retries: about two minutes
	for try := 1; ; try++ {
		outputs, err := all[resource[output]](ctx, a, w.path()+"/current-state-version-outputs", nil)
		if refusal, _ := errors.AsType[rest.Refusal](err); refusal.Status != http.StatusServiceUnavailable {
			return outputs, err
		}
		if try == maxTries || !rest.Pause(ctx, time.Second) {
			return nil, diag.New("the server is still processing the outputs of the workspace %v (503)", w).
				Try("Try again in a moment, or raise --timeout.")
		}
	}
}

// reveal fills in the sensitive values, which a list leaves null.
func (a api) reveal(ctx context.Context, listed []resource[output]) ([]resource[output], error) {
	revealed := make([]resource[output], len(listed))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxParallel)
	for i, out := range listed {
		revealed[i] = out
		if !out.Attributes.Sensitive {
			continue
		}
		group.Go(func() error {
			whole, err := one[resource[output]](ctx, a, "state-version-outputs/"+url.PathEscape(out.ID))
			if notFound(err) {
				name := diag.Quote(out.Attributes.Name)
				return diag.New("the token has no permission to read the sensitive output %s", name).
					Try("Give it the right to read outputs.")
			}
			revealed[i].Attributes.Value = whole.Attributes.Value
			return err
		})
	}
	return revealed, group.Wait()
}
