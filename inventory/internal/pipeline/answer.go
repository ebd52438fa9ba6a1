package pipeline

import (
	"context"
	"io"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/script"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// An Answer is an inventory that is ready to be printed.
type Answer struct {
	Doubts diag.List

	inventory *model.Inventory // nil if the cache had the answer in print
	printed   []byte
}

// List is [Load] for a caller that only prints the inventory. The cache gives it
// the very bytes, since to decode an inventory costs nearly as much as to build one.
// With the strict setting, doubts are an error.
func List(ctx context.Context, r Request) (*Answer, error) {
	r.onlyPrints = true
	answer, err := bounded(ctx, r, r.load)
	if err != nil {
		return nil, err
	}
	return answer, r.strictly(answer.Doubts)
}

// Print writes the answer to Ansible's --list.
func (a *Answer) Print(w io.Writer) error {
	if a.inventory != nil {
		return script.List(w, a.inventory)
	}
	_, err := w.Write(a.printed)
	return err
}
