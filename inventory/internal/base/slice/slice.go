// Package slice has the two questions about slices that the standard library lacks.
package slice

import "slices"

// Keep returns a new slice with the items for which holds is true.
func Keep[T any](items []T, holds func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !holds(item) })
}

// Every reports whether holds is true for each item.
func Every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
