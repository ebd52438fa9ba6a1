package terraform

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terragrunt"
)

// readCommands are those whose extra_arguments bear on a read.
var readCommands = []string{"init", "state", "output"}

// A resolution works out the backend that Terragrunt's init would give a unit.
type resolution struct {
	config *terragrunt.Config
	stack  *Stack // the module as Terragrunt would lay it out, with the unit's variables
	unit   Unit
	// obstacle says why the backend cannot be told, or not be read as Terragrunt would.
	// Unless it has a next step of its own, it completes "since …".
	obstacle error

	declared Backend // before the unit's role and variables are added
	record   pointer // in the unit's copy
	inCopy   bool    // the state is a file in that copy
}

func (s *Stack) resolve(config *terragrunt.Config, items []string) *resolution {
	r := &resolution{config: config, stack: new(*s)}
	r.stack.unit = &r.unit
	r.unit = Unit{Binary: config.Binary, Copies: copiesOf(config), variables: ownVariables(config, readCommands...)}
	// The state is in the workspace that apply uses, whatever a read would.
	r.unit.Workspace = cmp.Or(ownVariables(config, "apply")["TF_WORKSPACE"], r.unit.variables["TF_WORKSPACE"])

	r.unit.Stamps = map[string]string{}
	r.watch(slices.Concat(config.Files, r.moduleFiles(), []string{config.Downloads()})...)
	if dir := r.copy(); dir != "" {
		data := dataDirBy(r.stack.getenv, dir)
		r.watch(filepath.Join(data, stateName), filepath.Join(data, selectionName))
		r.record, r.unit.Selected = readPointer(data), selectedWorkspace(data)
	}
	r.obstacle = r.settle(items)
	return r
}

// watch notes files on which the result rests, whether or not they exist.
func (r *resolution) watch(files ...string) {
	for _, path := range files {
		r.unit.Stamps[path] = Stamp(path)
	}
}

// ownVariables returns the env_vars of a unit's extra_arguments for some commands.
func ownVariables(config *terragrunt.Config, commands ...string) map[string]string {
	variables := map[string]string{}
	for _, extra := range config.For(commands...) {
		maps.Copy(variables, extra.Variables)
	}
	return variables
}

// copy returns the folder in which Terragrunt runs the unit, or "" unless there is exactly one.
func (r *resolution) copy() string {
	if len(r.unit.Copies) != 1 {
		return ""
	}
	return r.unit.Copies[0].Dir
}

func (r *resolution) settle(items []string) error {
	if err := r.loadModule(); err != nil {
		return err
	}
	given := maps.Clone(r.unit.variables)
	if err := r.addInputs(); err != nil {
		return err
	}
	b, err := r.backend(items)
	if err != nil {
		return err
	}
	r.declared = b
	if b.Type == localType {
		b, err = r.placeLocal(b)
	}
	r.unit.Backend = b
	if err = cmp.Or(err, r.addLogin(given)); err != nil {
		return err
	}
	switch {
	case r.stack.Encrypted():
		r.unit.encrypted = &r.stack.folder
	case r.unit.ownLogin:
		r.unit.variables = given
	default:
		r.unit.variables = nil
	}
	return nil
}

// backend puts together what init is given, weakest first.
func (r *resolution) backend(userItems []string) (Backend, error) {
	ambient, err := r.stack.initItems()
	if err != nil {
		return Backend{}, err
	}
	var items, words []string
	if remote := r.config.RemoteState; remote != nil && remote.Generate == nil {
		for _, name := range value.Keys(remote.Config) {
			items = append(items, name+"="+asText(remote.Config[name]))
		}
	}
	for _, extra := range r.config.For("init") {
		words = append(words, extra.Arguments...)
		missing := func(file string) bool { return !paths.Exists(paths.Resolve(r.config.Dir, file)) }
		optional := slices.DeleteFunc(slices.Clone(extra.OptionalVarFiles), missing)
		for _, file := range slices.Concat(extra.RequiredVarFiles, optional) {
			words = append(words, "-var-file="+file)
		}
	}
	if len(words) > 0 { // OpenTofu's backend and encryption may use their variables
		r.unit.variables["TF_CLI_ARGS_init"] = r.stack.getenv("TF_CLI_ARGS_init") + " " + shellquote.Join(words...)
	}
	items = slices.Concat(items, r.stack.asItems(flagsAmong(words, "backend-config")), userItems)
	for _, item := range slices.Concat(ambient, items) {
		if NamesFile(item) {
			r.watch(item)
		}
	}
	for _, file := range flagsAmong(words, "var-file") {
		r.watch(paths.Resolve(r.config.Dir, file.value))
	}

	b, err := r.declare(slices.Concat(ambient, items))
	// As in any initialised folder, what is left in TF_CLI_ARGS_init does not lead to another state.
	if err == nil && len(ambient) > 0 && len(userItems) == 0 && r.record.backend != "" && !r.record.follows(b) {
		return r.declare(items)
	}
	return b, err
}

func (r *resolution) declare(items []string) (Backend, error) {
	b, err := r.stack.declaredWith(items)
	if _, unchosen := errors.AsType[Unchosen](err); unchosen && r.config.RemoteState != nil {
		return b, nil // Terragrunt has chosen
	}
	return b, err
}

// asText writes a value as Terragrunt does for a flag or a variable.
func asText(v any) string {
	if text, isText := v.(string); isText {
		return text
	}
	return literal(v)
}

// placeLocal makes a local backend's relative paths start where Terraform runs, which is in the unit's copy.
func (r *resolution) placeLocal(b Backend) (Backend, error) {
	b.Values = maps.Clone(b.Values)
	for _, extra := range r.config.For("apply") {
		for _, state := range flagsAmong(extra.Arguments, "state") {
			b.Values["path"] = state.value
		}
	}
	inUnit := b
	b.Dir = cmp.Or(r.copy(), r.config.FutureCopy())
	path := cmp.Or(value.Text(b.Values["path"]), stateName)
	r.inCopy = filepath.IsLocal(path)
	r.watch(b.statePath(DefaultWorkspace), inUnit.statePath(DefaultWorkspace))
	switch {
	case !filepath.IsAbs(path) && len(r.unit.Copies) > 1:
		return b, diag.New("its state is local, and it has several copies in %s", r.config.DownloadDir)
	case !r.inCopy, b.Dir == inUnit.Dir, !inUnit.hasStates():
		return b, nil
	case b.hasStates():
		return b, diag.New("both its folder and its copy in %s hold a local state", r.config.DownloadDir)
	}
	return inUnit, nil // Terragrunt would copy that state along with the other files
}

func (r *resolution) workspaceObstacle(asked bool) error {
	hook := r.config.WorkspaceHook()
	if hook == "" || asked {
		return nil
	}
	return diag.New("the hook %s selects a workspace", diag.Quote(hook)).
		Try("Name that workspace with --workspace, or set TF_WORKSPACE in extra_arguments' env_vars in place of the hook.")
}

// initialised reports whether Terragrunt could read the unit with no init.
func (r *resolution) initialised() bool {
	return slices.ContainsFunc(r.unit.Copies, func(c terragrunt.Copy) bool {
		return wasUsed(c.Dir, dataDirBy(r.stack.getenv, c.Dir))
	})
}

// locating are the arguments that say which state a backend holds.
var locating = []string{
	"address", "bucket", "container_name", "hostname", "key", "organization", "path", "prefix", "schema_name",
	"secret_suffix", "storage_account_name", "workspace_key_prefix", "workspaces",
}

// checkRecord refuses a remote_state that names another state than init recorded. Unless the
// block is generated into a file, Terraform does not notice, and goes on with the old one.
func (r *resolution) checkRecord() error {
	remote := r.config.RemoteState
	if remote == nil || remote.Generate != nil || r.declared.Type == "" || r.declared.Type != r.record.backend {
		return nil
	}
	for _, name := range locating {
		if remote.Config[name] != nil && contradicts(r.declared.Values[name], r.record.values[name]) {
			return diag.New("remote_state and what init recorded disagree on the backend's argument %s", name).
				Try("Run `terragrunt init -reconfigure` in the unit's folder, or choose the backend with --backend-config.")
		}
	}
	return nil
}

// reasonToDefer says why Terragrunt had better read an initialised unit although its backend is known, or is "".
// It can read only the workspace that the unit is in, so asking for one weighs against that.
func (r *resolution) reasonToDefer(workspaceAsked bool) string {
	hook := r.config.HookBeforeRead()
	switch {
	case r.toldMore():
		return "init recorded another backend than the configuration gives"
	case hook != "" && (r.inCopy || !workspaceAsked): // it may well put that file there
		return "the hook " + diag.Quote(hook) + " comes before a read"
	case workspaceAsked:
		return ""
	case len(r.unit.Copies) > 1:
		return "it has several copies in " + r.config.DownloadDir
	case r.stack.options.NeverDirect:
		return "--read terraform asks for it"
	}
	return ""
}

// toldMore reports whether init was given arguments that the configuration does not have. A record that
// matches the files in the copy is merely as old as they are, and the configuration replaces both.
func (r *resolution) toldMore() bool {
	if r.record.backend == "" || r.record.follows(r.declared) {
		return false
	}
	files, _ := readFolder(r.copy(), r.config.Binary) // with none, the record follows nothing
	then := Stack{dir: r.copy(), folder: files, unit: r.stack.unit}
	values, _ := then.ownArguments()
	return !r.record.follows(Backend{Type: files.backendType(), Values: values})
}

// follows reports whether b has every argument that p records.
func (p pointer) follows(b Backend) bool {
	return p.backend == b.Type && !slices.ContainsFunc(value.Keys(p.values), func(name string) bool {
		given := b.Values[name]
		if value.Text(p.values[name]) == "" {
			given = backend.Structured(given)
		}
		return contradicts(p.values[name], given)
	})
}
