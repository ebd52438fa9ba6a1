package source

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/parallel"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// splitKey returns a URL up to the folder in which its glob starts, and the rest of it, which is "" if there
// is no glob. In a key only * and braces count, since ? and [ are plain there. A web address has no glob.
func splitKey(location string) (base, pattern string) {
	scheme, _, _ := strings.Cut(location, "://")
	first := glob.Index(location)
	if first < 0 || isWeb(scheme) {
		return location, ""
	}
	start := strings.LastIndex(location[:first], "/") + 1
	return location[:start], glob.Escape(location[start:], "?[")
}

// matchesInBucket opens each state whose key a URL's glob matches.
func (o *opener) matchesInBucket(ctx context.Context, place Place) ([]Source, error) {
	if _, err := parseURL(place.Location); err != nil { // before a message quotes part of it
		return nil, err
	}
	base, text := splitKey(place.Location)
	pattern, err := glob.Compile(text)
	if err != nil {
		return nil, err
	}
	listed, err := o.list(ctx, place, base, pattern.Start())
	if err != nil {
		return nil, explainIncomplete(err, nil)
	}
	within, err := glob.Compile(cmp.Or(place.within, "**"))
	if err != nil {
		return nil, err
	}
	keys := slices.Sorted(slices.Values(listed))
	if chosen := chosenWorkspace(place.Settings); chosen != "" && !strings.Contains(text, workspaceMark) {
		keys = stacksWith(chosen, keys)
	}
	names := slices.DeleteFunc(keys, func(name string) bool {
		_, matches := pattern.Match(name)
		_, picked := within.Match(name)
		return !matches || !picked || !isStateObject(text, name) || place.excludes(base+name)
	})
	if len(names) == 0 {
		objects := diag.Count(len(listed), "object")
		return nil, diag.New("the pattern matches no state among the %s under %s", objects, base+pattern.Start()).
			Try("Check it, and `exclude`. It must match a whole key, as in live/*/terraform.tfstate.")
	}
	defaults := defaultsOf(base, names)
	opened := make([][]Source, len(names))
	err = parallel.Each(len(names), func(i int) (err error) {
		match := matchOf(&place.Spec, pattern, names[i], base+names[i]).place(nil)
		match.Optional = defaults[names[i]]
		if _, workspace := splitWorkspace(names[i]); workspace != "" {
			match.words = glob.Words{workspaceWord: workspace}.With(match.words)
		}
		if !match.unpicked() {
			opened[i], err = o.object(ctx, match)
		}
		return diag.At(match.Label, err)
	})
	return slices.Concat(opened...), err
}

// workspaceMark comes before a workspace's name in the keys of s3 (env:/NAME/KEY) and azurerm (KEYenv:NAME).
const workspaceMark = "env:"

// splitWorkspace returns the key of an object's stack, and its workspace, which is "" for the default one.
func splitWorkspace(name string) (key, workspace string) {
	before, rest, _ := strings.Cut(name, workspaceMark)
	workspace, after, _ := strings.Cut(strings.TrimPrefix(rest, "/"), "/")
	return before + after, workspace
}

// stacksWith returns the keys beside which a workspace is to be looked up. A stack need not have a default object.
func stacksWith(chosen string, names []string) []string {
	var keys []string
	for _, name := range names {
		key, workspace := splitWorkspace(name)
		if workspace == "" || glob.Matches(chosen, workspace) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// isStateObject takes any key that might be a state's: unlike a file's name, that can be anything.
func isStateObject(pattern, name string) bool {
	isFolder := name == "" || strings.HasSuffix(name, "/")
	other := []string{".md", ".txt", ".log", ".zip", ".tf", ".tfvars", ".tfplan", ".hcl", ".yml", ".yaml"}
	unasked := slices.Contains(other, path.Ext(name)) && path.Ext(name) != path.Ext(pattern)
	return !isFolder && !unasked && !isSidecar(pattern, name)
}

// defaultsOf returns the objects that are the default workspace beside another one among the names.
// The gcs and azurerm backends write one even if it is never used.
func defaultsOf(base string, names []string) map[string]bool {
	defaults := map[string]bool{}
	for _, name := range names {
		folder, file := path.Split(name)
		key, _, inWorkspace := strings.Cut(name, workspaceMark)
		switch {
		case strings.HasPrefix(base, "gs:") && file != "default.tfstate":
			defaults[folder+"default.tfstate"] = true
		case strings.HasPrefix(base, "azurerm:") && inWorkspace:
			defaults[key] = true
		}
	}
	return defaults
}

// list returns the names of the objects under base that begin with start.
func (o *opener) list(ctx context.Context, place Place, base, start string) ([]string, error) {
	errNoBucket := diag.New("only the key of an object in a bucket can be a glob").OfKind(diag.Setting).
		Try("Name the bucket, or the account and the container. " +
			"For several workspaces, use --backend and a glob in --workspace.")
	if strings.HasSuffix(base, "://") || strings.HasPrefix(base, "azurerm:") && strings.Count(base, "/") < 4 {
		return nil, errNoBucket
	}
	t, b, _, err := o.backendAt(base+"any.tfstate", place)
	if err != nil {
		return nil, err
	}
	store, err := t.Open(b.Values, b.Dir)
	if err != nil {
		return nil, err
	}
	bucket, lists := store.(backend.Lister)
	if !lists {
		return nil, errNoBucket
	}
	names, err := bucket.Beside(ctx, start)
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return names, err
}
