package inventory

import (
	"context"

	"github.com/tfinventory/tf-inventory/inventory/internal/pipeline"
)

// Load reads the sources and builds the inventory. If any source fails, so does
// Load, with an [*Error] that lists every problem found.
func Load(ctx context.Context, c Config) (*Inventory, error) {
	r, err := c.request()
	if err != nil {
		return nil, err
	}
	inv, err := pipeline.Load(ctx, r)
	if err == nil {
		err = r.Strictly(inv)
	}
	if err != nil {
		return nil, publishError(err)
	}
	return publish(inv, c.Trace), nil
}

// Starter returns a short config, to be saved at path, that fits the sources of
// c, and the inventory that it gives. It writes nothing.
//
// Deprecated: Only the command needed it. Run `tf-inventory init`.
func Starter(ctx context.Context, c Config, path string) (text []byte, inv *Inventory, err error) {
	r, err := c.request()
	if err != nil {
		return nil, nil, err
	}
	text, drafted, err := pipeline.Starter(ctx, r, path)
	if err != nil {
		return nil, nil, publishError(err)
	}
	return text, publish(drafted, false), nil
}
