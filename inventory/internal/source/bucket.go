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
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// workspaceMark comes before a workspace's name in the keys of s3 (env:/NAME/KEY) and azurerm (KEYenv:NAME).
const workspaceMark = "env:"

// A keyGlob is a URL with a glob in its key. There only * and braces count, since ? and [ are plain in a key.
type keyGlob struct {
	root    string // the URL up to the key
	folder  string // the start of the key, up to the element with the first wildcard
	text    string // the rest
	pattern *glob.Pattern
	// workspaces is the folder in which s3 keeps them.
	workspaces string
}

// hasKeyGlob reports whether a location is a URL with a glob. A web address has none.
func hasKeyGlob(location string) bool {
	scheme, _, isURL := strings.Cut(location, "://")
	return isURL && !isWeb(scheme) && glob.Index(location) >= 0
}

var errNoBucket = diag.New("only the key of an object in a bucket can be a glob").
	Try("Name the bucket, or the account and the container. For several workspaces, use --backend and a glob in --workspace.")

func parseKeyGlob(location string) (keyGlob, error) {
	u, err := parseURL(location) // before a message quotes part of it
	if err != nil {
		return keyGlob{}, err
	}
	key := strings.TrimPrefix(u.Path, "/")
	if u.Scheme == "azurerm" {
		_, key, _ = strings.Cut(key, "/") // after the container
	}
	g := keyGlob{root: strings.TrimSuffix(location, key), workspaces: workspaceMark}
	if glob.Index(g.root) >= 0 || glob.Index(key) < 0 {
		return keyGlob{}, errNoBucket
	}
	start := strings.LastIndex(key[:glob.Index(key)], "/") + 1
	g.folder, g.text = key[:start], glob.Escape(key[start:], "?[")
	g.pattern, err = glob.Compile(g.text)
	return g, err
}

func (g keyGlob) isOn(scheme string) bool {
	return strings.HasPrefix(strings.ToLower(g.root), scheme+":")
}

// matches reports whether a pattern that starts in the glob's folder matches a key.
func (g keyGlob) matches(pattern *glob.Pattern, key string) bool {
	name, inFolder := strings.CutPrefix(key, g.folder)
	_, matches := pattern.Match(name)
	return inFolder && matches
}

// An object is the state of one workspace of a stack.
type object struct {
	key       string
	stack     string // the key of the default workspace's state, whether or not that exists
	workspace string
}

func (g keyGlob) objectAt(key string) object {
	switch {
	case g.isOn("gs") && path.Ext(key) == ".tfstate":
		folder, file := path.Split(key)
		return object{key, folder + "default.tfstate", strings.TrimSuffix(file, ".tfstate")}
	case g.isOn("azurerm"):
		if stack, workspace, found := strings.Cut(key, workspaceMark); found {
			return object{key, stack, workspace}
		}
	case g.isOn("s3") && g.workspaces != "":
		before, rest, _ := strings.Cut("/"+key, "/"+g.workspaces+"/")
		if workspace, after, found := strings.Cut(rest, "/"); found {
			return object{key, (before + "/" + after)[1:], workspace}
		}
	}
	return object{key, key, backend.DefaultWorkspace}
}

// takes reports whether the glob takes an object if no workspace is set. A ** takes all those of its stacks.
func (g keyGlob) takes(pattern *glob.Pattern, o object) bool {
	return g.matches(pattern, o.key) || strings.Contains(g.text, "**") && !g.isOn("gs") && g.matches(pattern, o.stack)
}

// matchAt returns the spec for an object that the glob in written takes, or whose stack it matches.
func (g keyGlob) matchAt(written *Spec, o object) Spec {
	byKey := g.matches(g.pattern, o.key)
	matched := o.stack
	if byKey {
		matched = o.key
	}
	match := matchOf(written, g.pattern, strings.TrimPrefix(matched, g.folder), g.root+matched)
	match.Location = g.root + o.key
	if !byKey {
		match.words[pathWord] = o.workspace + "-" + match.words[pathWord]
	}
	if o.key != o.stack && !g.isOn("gs") { // there the URL itself gives the workspace
		match.words = glob.Words{workspaceWord: o.workspace}.With(match.words)
	}
	return match
}

// matchesInBucket opens each state that a URL's glob stands for.
func (o *opener) matchesInBucket(ctx context.Context, place Place) ([]Source, error) {
	g, keys, err := o.list(ctx, place)
	if err != nil {
		return nil, err
	}
	matches, err := g.places(place.Spec, keys)
	if err != nil {
		return nil, err
	}
	if len(matches) == 0 {
		return nil, diag.New("the pattern matches no state among the %s listed for %s",
			diag.Count(len(keys), "object"), g.root+g.folder+g.pattern.Start()).
			Try("Check it, and `exclude`. It must match a whole key, as in live/*/terraform.tfstate.")
	}
	matches = slices.DeleteFunc(matches, func(p Place) bool { return p.unpicked() })
	opened := make([][]Source, len(matches))
	err = parallel.Each(len(matches), func(i int) (err error) {
		opened[i], err = o.openStack(ctx, matches[i])
		return diag.At(matches[i].Label, err)
	})
	return slices.Concat(opened...), err
}

// places returns one for each stack among the keys if a workspace is set, and otherwise one for each object.
func (g keyGlob) places(written Spec, keys []string) ([]Place, error) {
	stacks, err := g.stacks(written, keys)
	problems := diag.From(err)
	var all []Place
	for _, objects := range stacks {
		if written.Settings.Has(settings.Workspace.Row) {
			all = append(all, g.stackPlace(&written, objects))
			continue
		}
		places, err := g.objectPlaces(&written, objects)
		all = append(all, places...)
		problems.Add(err)
	}
	return all, problems.Err()
}

// stacks returns, in order, the objects of each stack that the glob matches and the user does not leave out.
func (g keyGlob) stacks(written Spec, keys []string) ([][]object, error) {
	within, err := glob.Compile(cmp.Or(written.within, "**"))
	if err != nil {
		return nil, err
	}
	workspace := settings.Workspace.In(written.Settings)
	var names []string
	var problems diag.List
	stacks := map[string][]object{}
	for _, key := range keys {
		o := g.objectAt(key)
		matchedBy := func(p *glob.Pattern) bool { return g.matches(p, o.key) || g.matches(p, o.stack) }
		if !matchedBy(g.pattern) || !isStateObject(g.text, o.stack) {
			continue
		}
		names = append(names, strings.TrimPrefix(o.key, g.folder), strings.TrimPrefix(o.stack, g.folder))
		written.seen.add(g.root+o.key, o.key, g.root+o.stack, o.stack)
		if workspace != "" || o.key != o.stack { // else `exclude` is not compared with its name
			written.seen.addWorkspaces(workspace, []string{o.workspace})
		}
		if !matchedBy(within) || g.excluded(written, o) {
			continue
		}
		if mayBeCopy(g.text, o.stack) {
			problems.Add(errMayBeCopy.At(g.root + o.key))
		}
		stacks[o.stack] = append(stacks[o.stack], o)
	}
	if len(names) > 0 {
		problems.Add(checkChoices(g.pattern, names, "state"))
		problems.Add(checkChoices(within, names, "state"))
	}
	var sorted [][]object
	for _, key := range value.Keys(stacks) {
		sorted = append(sorted, stacks[key])
	}
	return sorted, problems.Err()
}

// excluded reports whether the user leaves out an object, its stack or its workspace.
// On gcs, the stack's key is only that of one more workspace.
func (g keyGlob) excluded(written Spec, o object) bool {
	return written.excludes(g.root+o.key, o.key) ||
		o.key != o.stack && written.excludesWorkspace(o.workspace) ||
		!g.isOn("gs") && written.excludes(g.root+o.stack, o.stack)
}

// stackPlace returns the place of a stack, in which the workspace setting then chooses among the objects.
func (g keyGlob) stackPlace(written *Spec, objects []object) Place {
	matched := objects[0].stack
	if !g.matches(g.pattern, matched) {
		matched = objects[0].key
	}
	match := matchOf(written, g.pattern, strings.TrimPrefix(matched, g.folder), g.root+matched)
	match.Location = g.root + objects[0].stack
	place := match.place(nil)
	for _, o := range objects {
		place.listed = append(place.listed, o.workspace)
	}
	return place
}

// objectPlaces returns the places of a stack's objects that the glob takes. It must take one.
func (g keyGlob) objectPlaces(written *Spec, objects []object) ([]Place, error) {
	var places []Place
	var others []string
	for _, o := range objects {
		if !g.takes(g.pattern, o) {
			others = append(others, o.workspace)
			continue
		}
		place := g.matchAt(written, o).place(nil)
		// The gcs and azurerm backends write a default state even if it is never used.
		place.Optional = !g.isOn("s3") && o.key == o.stack
		places = append(places, place)
	}
	if len(places) == 1 {
		places[0].Optional = false
	}
	if len(places) == 0 {
		return nil, diag.New("this stack has no state in the default workspace, only in %s", diag.Join(others)).
			At(g.root + objects[0].stack).OfKind(diag.NoState).
			Try("Set `workspace` to one of them, or to '*'. To leave the stack out, add it to the source's `exclude`.")
	}
	return places, nil
}

// isStateObject takes any key that might be a state's: unlike a file's name, that can be anything.
func isStateObject(pattern, key string) bool {
	isFolder := key == "" || strings.HasSuffix(key, "/")
	other := []string{".md", ".txt", ".log", ".zip", ".tf", ".tfvars", ".tfplan", ".hcl", ".yml", ".yaml"}
	unasked := slices.Contains(other, path.Ext(key)) && path.Ext(key) != path.Ext(pattern)
	return !isFolder && !unasked && !isSidecar(pattern, key)
}

// list returns the glob of a place and, sorted, the keys of all that it may match, in any workspace.
func (o *opener) list(ctx context.Context, place Place) (keyGlob, []string, error) {
	g, err := parseKeyGlob(place.Location)
	if err != nil {
		return g, nil, err
	}
	b, _, err := o.backendAt(place)
	if err != nil {
		return g, nil, err
	}
	t, _ := o.backendType(b.Type)
	store, err := t.Open(b.Values, b.Dir)
	if err != nil {
		return g, nil, err
	}
	bucket, lists := store.(*backend.BucketStore)
	if !lists {
		return g, nil, errNoBucket
	}
	if own := b.Values["workspace_key_prefix"]; own != nil {
		g.workspaces = value.Text(own)
	}
	starts, err := g.starts(settings.Workspace.In(place.Settings))
	if err != nil {
		return g, nil, err
	}
	var keys []string
	for i, start := range starts {
		more, err := bucket.Beside(ctx, start)
		switch {
		case err != nil && ctx.Err() != nil:
			return g, nil, context.Cause(ctx)
		case err != nil && i > 0:
			return g, nil, alsoTry(err, "Workspaces are kept there. If the stacks use none, set `workspace: default`.")
		case err != nil:
			return g, nil, err
		}
		keys = append(keys, more...)
	}
	slices.Sort(keys)
	return g, g.withoutSnapshots(ctx, bucket, place.Spec, slices.Compact(keys)), nil
}

// withoutSnapshots looks into the matches that are not named as states, and those that are
// alone in a workspace that is not asked for. Any other snapshot is known once it is read.
func (g keyGlob) withoutSnapshots(ctx context.Context, bucket *backend.BucketStore, written Spec, keys []string) []string {
	objects := map[string]int{}
	for _, key := range keys {
		objects[g.objectAt(key).stack]++
	}
	workspace := settings.Workspace.In(written.Settings)
	kept := slices.Clone(keys)
	_ = parallel.Each(len(keys), func(i int) error {
		o := g.objectAt(keys[i])
		matched := (g.matches(g.pattern, o.key) || g.matches(g.pattern, o.stack)) && isStateObject(g.text, o.stack)
		asked := o.workspace == workspace || workspace == "" && g.takes(g.pattern, o)
		suspect := path.Ext(o.stack) != ".tfstate" || objects[o.stack] == 1 && !asked
		if matched && suspect && !g.excluded(written, o) && state.IsSnapshot(bucket.Start(ctx, o.key, state.StartBytes)) {
			kept[i] = ""
		}
		return nil
	})
	return slices.DeleteFunc(kept, func(key string) bool { return key == "" })
}

// starts returns what the keys to list begin with, given the workspace setting.
func (g keyGlob) starts(workspace string) ([]string, error) {
	start := g.folder + g.pattern.Start()
	switch {
	case g.isOn("gs") && workspace != "": // the workspace is the file's name
		return []string{start[:strings.LastIndex(start, "/")+1]}, nil
	case !g.isOn("s3"), workspace == backend.DefaultWorkspace:
		return []string{start}, nil
	case g.workspaces == "" && workspace != "":
		return nil, diag.New("with an empty workspace_key_prefix, a key does not show whether it is a workspace's").
			Try("Drop the workspace setting, and start the key's glob with {workspace}/.")
	case g.workspaces == "", strings.HasPrefix(g.workspaces+"/", start), strings.HasPrefix(start, g.workspaces+"/"):
		return []string{start}, nil
	}
	return []string{start, g.workspaces + "/"}, nil
}
