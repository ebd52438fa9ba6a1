package backend

import (
	"errors"
	"net/url"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
)

// Unreachable words the failure of a request that got no response. It leaves out the URL, which may be signed.
func Unreachable(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return diag.New("cannot reach the backend: %v", err).Try("Check its address, the network and the proxy variables.")
}
