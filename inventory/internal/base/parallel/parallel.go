// Package parallel runs one job for each source.
package parallel

import (
	"golang.org/x/sync/errgroup"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// limit is far above the number of cores: a job mostly waits for its backend.
const limit = 64

// Each calls job with each index below n. One failure does not hide another:
// it returns the problems of all, in order.
func Each(n int, job func(i int) error) error {
	errs := make([]error, n)
	var group errgroup.Group
	group.SetLimit(limit)
	for i := range n {
		group.Go(func() error {
			defer func() {
				if cause := recover(); cause != nil {
					errs[i] = diag.Recovered(cause)
				}
			}()
			errs[i] = job(i)
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs
	var problems diag.List
	for _, err := range errs {
		problems.Add(err)
	}
	return problems.Err()
}
