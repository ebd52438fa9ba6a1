package inventory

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
func List(ctx context.Context, r Request) (*Answer, error) {
	answer, err := r.answer(ctx, asPrinted)
	if err != nil {
		return nil, err
	}
	if err := r.Strictly(answer.Doubts); err != nil {
		return nil, err
	}
	return answer, nil
}

// Print writes the answer to Ansible's --list.
func (a *Answer) Print(w io.Writer) error {
	if a.inventory != nil {
		return script.List(w, a.inventory)
	}
	_, err := w.Write(a.printed)
	return err
}
