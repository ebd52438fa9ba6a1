package source

import (
	"slices"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/manualtest"
)

func TestReferenceOfBackends(t *testing.T) {
	sorted := func(names []string) string { return manualtest.Code(slices.Sorted(slices.Values(names))...) }
	rows := [][]string{{"Backend", "Used", "Accepted, with no effect on a read"}}
	for _, b := range backendTypes() {
		rows = append(rows, []string{manualtest.Code(b.Name), sorted(b.Arguments.Honoured), sorted(b.Arguments.Irrelevant)})
	}
	manualtest.Check(t, "backends", manualtest.Table(rows))
}
