package source

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/parallel"
)

// splitKey returns the start of a URL up to the folder in which its glob starts, and the rest of it, which is "" if
// there is no glob. In a key only * and {word} count, since ? and [ are common there, and a web address has no glob.
func splitKey(location string) (base, pattern string) {
	scheme, _, _ := strings.Cut(location, "://")
	first := strings.Index(glob.Placeholder.ReplaceAllString(location, "*"), "*")
	if first < 0 || isWeb(scheme) {
		return location, ""
	}
	start := strings.LastIndex(location[:first], "/") + 1
	return location[:start], strings.NewReplacer(`\`, `\\`, "?", `\?`, "[", `\[`).Replace(location[start:])
}

// matchesInBucket opens each state whose key a URL's glob matches.
func (o *opener) matchesInBucket(ctx context.Context, place Place) ([]Source, error) {
	base, text := splitKey(place.Location)
	pattern, err := glob.Compile(text)
	if err != nil {
		return nil, err
	}
	names, err := o.list(ctx, place, base)
	if err != nil {
		return nil, explainIncomplete(err, nil)
	}
	var matches []Spec
	for _, name := range names {
		words, matched := pattern.Match(name)
		// Unlike a folder, a bucket of states holds little else, and keys often have no extension.
		wanted := couldBeState(text, name) || path.Ext(name) == "" && !strings.HasSuffix(name, "/")
		_, key, _ := strings.Cut(strings.SplitN(base+name, "://", 2)[1], "/")
		if matched && wanted && !place.excludes(name, key, base+name) {
			matches = append(matches, place.matching(base+name, words))
		}
	}
	if len(matches) == 0 {
		return nil, diag.New("the pattern matches no state among the %s under %s", diag.Count(len(names), "object"), base).Try("Check it, and `exclude`.")
	}
	matches = slices.DeleteFunc(matches, Spec.unpicked)
	opened := make([][]Source, len(matches))
	err = parallel.Each(len(matches), func(i int) (err error) {
		opened[i], err = o.object(ctx, matches[i].place(nil))
		return diag.At(matches[i].Shown(), err)
	})
	return slices.Concat(opened...), err
}

// list returns the names of the objects under base, without it.
func (o *opener) list(ctx context.Context, place Place, base string) ([]string, error) {
	t, b, _, err := o.backendAt(base+"any.tfstate", place)
	if err != nil {
		return nil, err
	}
	store, err := t.Open(b.Values, b.Dir)
	if err != nil {
		return nil, err
	}
	bucket, lists := store.(backend.Bucket)
	if !lists {
		return nil, diag.New("such a URL cannot hold a glob").OfKind(diag.Setting).
			Try("To read several workspaces, use the cloud or remote backend, and a glob as the workspace.")
	}
	return bucket.Beside(ctx)
}
