package terragrunt

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

// readCommands are those whose extra_arguments bear on a read.
var readCommands = []string{"init", "state", "output"}

// A resolution works out the backend that Terragrunt's init would give a unit.
type resolution struct {
	config  *Config
	options Options
	folder  folder.Folder // the module as Terragrunt would lay it out, with the unit's variables
	unit    Unit
	// obstacle says why the backend cannot be told, or not be read as Terragrunt would.
	// Unless it has a next step of its own, it completes "since …".
	obstacle error

	declared folder.Backend // before the unit's role and variables are added
	record   folder.Record  // in the unit's copy
	inCopy   bool           // the state is a file in that copy
}

func resolve(config *Config, options Options) *resolution {
	r := &resolution{config: config, options: options}
	r.unit = Unit{Dir: config.Dir, Binary: config.Binary, Copies: config.Copies(), variables: config.variablesFor(readCommands...)}
	r.folder = folder.Folder{Dir: config.Dir, Env: r.unit.variables}
	// The state is in the workspace that apply uses, whatever a read would.
	r.unit.Workspace = cmp.Or(config.variablesFor("apply")["TF_WORKSPACE"], r.unit.variables["TF_WORKSPACE"])

	r.unit.Stamps = map[string]string{}
	for _, path := range config.Files {
		r.watchReads(path)
	}
	r.watch(append(r.moduleFiles(), config.Downloads())...)
	if dir := r.copy(); dir != "" {
		data := r.folderAt(dir).DataDir()
		r.watch(filepath.Join(data, folder.StateName), filepath.Join(data, folder.SelectionName))
		r.record, r.unit.Selected = folder.ReadRecord(data), folder.Selected(data)
	}
	r.obstacle = r.settle()
	return r
}

// watch notes files on which the result rests, whether or not they exist.
func (r *resolution) watch(names ...string) {
	for _, path := range names {
		r.unit.Stamps[path] = files.Stamp(path)
	}
}

// folderAt returns another folder, with the unit's variables.
func (r *resolution) folderAt(dir string) folder.Folder {
	return folder.Folder{Dir: dir, Env: r.folder.Env}
}

// variablesFor returns the env_vars of the extra_arguments for some commands.
func (c *Config) variablesFor(commands ...string) folder.Env {
	variables := folder.Env{}
	for _, extra := range c.For(commands...) {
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

func (r *resolution) settle() error {
	if err := r.loadModule(); err != nil {
		return err
	}
	given := maps.Clone(r.unit.variables)
	if err := r.useInputs(); err != nil {
		return err
	}
	b, err := r.backend(r.options.Items)
	if err != nil {
		return err
	}
	r.declared = b
	if b.Type == folder.Local {
		b, err = r.placeLocal(b)
	}
	r.unit.Backend = b
	if err = cmp.Or(err, r.addLogin(given)); err != nil {
		return err
	}
	switch {
	case r.folder.Encrypted():
		r.unit.encrypting = r.folder.Module
	case r.unit.OwnLogin:
		r.unit.variables = given
	default:
		r.unit.variables = nil
	}
	return nil
}

// backend puts together what init is given, weakest first.
func (r *resolution) backend(userItems []string) (folder.Backend, error) {
	ambient, err := r.folder.InitItems()
	if err != nil {
		return folder.Backend{}, err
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
		r.unit.variables["TF_CLI_ARGS_init"] = r.folder.Env.Get("TF_CLI_ARGS_init") + " " + shellquote.Join(words...)
	}
	items = slices.Concat(items, r.folder.ItemsAmong(words), userItems)
	for _, item := range slices.Concat(ambient, items) {
		if folder.NamesFile(item) {
			r.watch(item)
		}
	}
	for _, file := range folder.FlagValues(words, "var-file") {
		r.watch(paths.Resolve(r.config.Dir, file))
	}

	b, err := r.declare(slices.Concat(ambient, items))
	// As in any initialised folder, what is left in TF_CLI_ARGS_init does not lead to another state.
	if err == nil && len(ambient) > 0 && len(userItems) == 0 && r.record.Type != "" && !r.record.Follows(b) {
		return r.declare(items)
	}
	return b, err
}

func (r *resolution) declare(items []string) (folder.Backend, error) {
	b, err := r.folder.DeclaredWith(items)
	if r.config.RemoteState != nil { // Terragrunt has chosen
		return b, err
	}
	return b, cmp.Or(r.folder.CheckChosen(items), err)
}

// asText writes a value as Terragrunt does for a flag or a variable.
func asText(v any) string {
	if text, isText := v.(string); isText {
		return text
	}
	return syntax.Literal(v)
}

// placeLocal makes a local backend's relative paths start where Terraform runs, which is in the unit's copy.
func (r *resolution) placeLocal(b folder.Backend) (folder.Backend, error) {
	b.Values = maps.Clone(b.Values)
	for _, extra := range r.config.For("apply") {
		for _, path := range folder.FlagValues(extra.Arguments, "state") {
			b.Values["path"] = path
		}
	}
	inUnit := b
	b.Dir = cmp.Or(r.copy(), r.config.FutureCopy())
	path := cmp.Or(value.Text(b.Values["path"]), folder.StateName)
	r.inCopy = filepath.IsLocal(path)
	r.watch(b.StatePath(backend.DefaultWorkspace), inUnit.StatePath(backend.DefaultWorkspace))
	switch {
	case !filepath.IsAbs(path) && len(r.unit.Copies) > 1:
		return b, diag.New("its state is local, and it has several copies in %s", r.config.DownloadDir)
	case !r.inCopy, b.Dir == inUnit.Dir, !inUnit.HasStates():
		return b, nil
	case b.HasStates():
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
	return slices.ContainsFunc(r.unit.Copies, func(c Copy) bool { return wasUsed(r.folderAt(c.Dir)) })
}

// checkRecord refuses a remote_state that names another state than init recorded. Unless the
// block is generated into a file, Terraform does not notice, and goes on with the old one.
func (r *resolution) checkRecord() error {
	remote := r.config.RemoteState
	if remote == nil || remote.Generate != nil || r.declared.Type == "" || r.declared.Type != r.record.Type {
		return nil
	}
	for _, name := range r.record.LeadsElsewhere(r.declared) {
		if remote.Config[name] != nil {
			return diag.New("remote_state and what init recorded disagree on the backend's argument %s", name).
				Try("Run `terragrunt init -reconfigure` in the unit's folder, or choose the backend with --backend-config.")
		}
	}
	return nil
}

// reasonForTerragrunt says why Terragrunt had better read an initialised unit although its backend is known, or is "".
// It can read only the workspace that the unit is in, so asking for one weighs against that.
func (r *resolution) reasonForTerragrunt(workspaceAsked bool) string {
	hook := r.config.HookBeforeRead()
	switch {
	case r.initHadMore():
		return "init recorded another backend than the configuration gives"
	case hook != "" && (r.inCopy || !workspaceAsked): // it may well put that file there
		return "the hook " + diag.Quote(hook) + " comes before a read"
	case workspaceAsked:
		return ""
	case len(r.unit.Copies) > 1:
		return "it has several copies in " + r.config.DownloadDir
	case r.options.PreferTerragrunt:
		return "--read terraform asks for it"
	}
	return ""
}

// initHadMore reports whether init was given arguments that the configuration does not have. A record that
// matches the files in the copy is merely as old as they are, and the configuration replaces both.
func (r *resolution) initHadMore() bool {
	if r.record.Type == "" || r.record.Follows(r.declared) {
		return false
	}
	copied, _ := folder.Read(r.copy(), r.config.Binary) // with no files, the record follows nothing
	copied.Env = r.folder.Env
	values, _ := copied.OwnArguments()
	return !r.record.Follows(folder.Backend{Type: copied.BackendType(), Values: values})
}
