// Package terragrunt turns a unit into a plain backend, by what Terragrunt says of its configuration.
//
// That downloads no module and writes nothing into the checkout. Only a unit whose configuration
// does not settle the backend is read by Terragrunt itself. No error quotes the configuration, which may hold secrets.
package terragrunt

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// A Config is a unit's configuration, with Terragrunt's variables on top. It is
// rendered without the outputs of dependencies: a part that uses one is Mocked.
type Config struct {
	Dir         string
	Source      string // of the module; "" if the unit's folder is the module
	Binary      string // the one that Terragrunt wraps; "" for its default
	DownloadDir string
	RemoteState *RemoteState
	Generated   []File
	Extras      []Extra
	Before      []Hook
	After       []Hook
	Role        Role
	// AuthProvider is the command that gives credentials, if there is one.
	AuthProvider string
	// Files lists those that gave a part of the configuration.
	Files []string

	inputs  map[string]any
	sources sources
}

// A RemoteState is the remote_state block.
type RemoteState struct {
	Backend string
	// Config holds only what Terragrunt passes on to the backend.
	Config     map[string]any
	Generate   *File // without contents; nil if the arguments go to init instead
	Encryption map[string]any
	Mocked     bool `json:"-"`
}

// A File is a generate block.
type File struct {
	Path       string
	Contents   string
	Disable    bool
	IfExists   string `json:"if_exists"`
	IfDisabled string `json:"if_disabled"`
	Mocked     bool   `json:"-"`
}

// An Extra is an extra_arguments block.
type Extra struct {
	Name             string
	Commands         []string
	Arguments        []string
	Variables        map[string]string `json:"env_vars"`
	RequiredVarFiles []string          `json:"required_var_files"`
	OptionalVarFiles []string          `json:"optional_var_files"`
	Mocked           bool              `json:"-"`
}

// A Hook is a before_hook or an after_hook.
type Hook struct {
	Name     string
	Commands []string
	Execute  []string
	If       *bool
}

// A Role is the one that Terragrunt assumes on AWS before it runs a command. Its ARN is "" if there is none.
type Role struct {
	ARN, SessionName, Seconds string
	Token                     string // of a web identity: the token itself, or a file that holds it
}

// rendering is what render prints when asked for metadata.
type rendering struct {
	Terraform found[struct {
		Source string
		Extras map[string]Extra `json:"extra_arguments"`
		Before map[string]Hook  `json:"before_hook"`
		After  map[string]Hook  `json:"after_hook"`
	}]
	RemoteState found[*RemoteState] `json:"remote_state"`
	Generate    map[string]found[File]
	Inputs      map[string]found[any]
	Dependency  map[string]found[struct{}]
	Binary      found[string]      `json:"terraform_binary"`
	DownloadDir found[string]      `json:"download_dir"`
	Role        found[string]      `json:"iam_role"`
	SessionName found[string]      `json:"iam_assume_role_session_name"`
	Seconds     found[json.Number] `json:"iam_assume_role_duration"`
}

type found[T any] struct {
	Value    T
	Metadata struct {
		File string `json:"found_in_file"`
	}
}

func filesOf[T any](parts map[string]found[T]) []string {
	var files []string
	for _, part := range parts {
		files = append(files, part.Metadata.File)
	}
	return files
}

func (r rendering) files() []string {
	return slices.Concat(filesOf(r.Generate), filesOf(r.Inputs), filesOf(r.Dependency), []string{
		r.Terraform.Metadata.File, r.RemoteState.Metadata.File, r.Binary.Metadata.File,
		r.DownloadDir.Metadata.File, r.Role.Metadata.File,
	})
}

// config puts Terragrunt's variables over a rendering, which the sources gave.
func (r rendering) config(dir string, from sources) *Config {
	c := &Config{
		Dir:         dir,
		Source:      r.Terraform.Value.Source,
		Binary:      cmp.Or(setting(tfPath), r.Binary.Value),
		DownloadDir: inUnit(dir, cmp.Or(setting(downloadDir), r.DownloadDir.Value, CacheName)),
		RemoteState: r.RemoteState.Value,
		Before:      enabled(r.Terraform.Value.Before),
		After:       enabled(r.Terraform.Value.After),
		Role: Role{
			ARN:         cmp.Or(setting(roleARN), r.Role.Value),
			SessionName: cmp.Or(setting(roleSession), r.SessionName.Value),
			Seconds:     cmp.Or(setting(roleSeconds), r.Seconds.Value.String()),
			Token:       setting(roleToken),
		},
		AuthProvider: setting(authProvider),
		Files:        value.Keys(from.files),
		inputs:       map[string]any{},
		sources:      from,
	}
	if strings.ContainsAny(c.Binary, `/\`) {
		c.Binary = inUnit(dir, c.Binary)
	}
	if c.RemoteState != nil {
		c.RemoteState.Config = backendArguments(c.RemoteState.Backend, c.RemoteState.Config)
		c.RemoteState.Mocked = from.only(r.RemoteState.Metadata.File).useOutputs("remote_state")
	}
	for _, name := range value.Keys(r.Generate) {
		file := r.Generate[name].Value
		file.Mocked = from.only(r.Generate[name].Metadata.File).useOutputs("generate", name)
		c.Generated = append(c.Generated, file)
	}
	for _, name := range value.Keys(r.Terraform.Value.Extras) {
		extra := r.Terraform.Value.Extras[name]
		extra.Mocked = from.useOutputs("terraform", "extra_arguments", name)
		c.Extras = append(c.Extras, extra)
	}
	for name, input := range r.Inputs {
		c.inputs[name] = input.Value
	}
	return c
}

func enabled(hooks map[string]Hook) []Hook {
	var kept []Hook
	for _, name := range value.Keys(hooks) {
		if hook := hooks[name]; hook.If == nil || *hook.If {
			kept = append(kept, hook)
		}
	}
	return kept
}

// backendArguments leaves out the keys with which Terragrunt creates and sets up the storage.
func backendArguments(backend string, config map[string]any) map[string]any {
	ownKeys := map[string]string{
		"s3": `(s3_bucket|dynamodb_table)_tags|(skip_)?(bucket|accesslogging)_\w+|` +
			`disable_bucket_update|disable_aws_client_checksums|enable_lock_table_ssencryption`,
		"gcs": `project|location|gcs_bucket_labels|skip_bucket_\w+|enable_bucket_policy_only`,
		"azurerm": `location|tags|account_(tier|replication_type|kind)|access_tier|skip_\w+_creation|skip_versioning|` +
			`enable_soft_delete|soft_delete_retention_days|allow_blob_public_access|msi_resource_id`,
	}
	own := regexp.MustCompile("^(" + ownKeys[backend] + ")$")
	arguments := maps.Clone(config)
	maps.DeleteFunc(arguments, func(name string, v any) bool { return v == nil || own.MatchString(name) })
	if table, renamed := arguments["lock_table"]; renamed && backend == "s3" {
		arguments["dynamodb_table"] = table
		delete(arguments, "lock_table")
	}
	return arguments
}

// Input returns the value that the unit gives a variable, which is nil if it gives none.
func (c *Config) Input(name string) (v any, mocked bool) {
	return c.inputs[name], c.sources.inputUsesOutputs(name)
}

// For returns the extra_arguments blocks that apply to any of the commands.
func (c *Config) For(commands ...string) []Extra {
	return slices.DeleteFunc(slices.Clone(c.Extras), func(e Extra) bool { return !overlap(e.Commands, commands) })
}

// HookBeforeRead returns the name of a hook that Terragrunt would run before it reads the state, or "".
func (c *Config) HookBeforeRead() string {
	for _, hook := range c.Before {
		if overlap(hook.Commands, []string{"output", "state"}) {
			return hook.Name
		}
	}
	for _, hook := range c.After {
		if slices.Contains(hook.Commands, "terragrunt-read-config") {
			return hook.Name
		}
	}
	return ""
}

// WorkspaceHook returns the name of a hook that selects a workspace, or "".
func (c *Config) WorkspaceHook() string {
	selects := regexp.MustCompile(`\bworkspace\s+(select|new)\b`)
	for _, hook := range slices.Concat(c.Before, c.After) {
		if selects.MatchString(strings.Join(hook.Execute, " ")) {
			return hook.Name
		}
	}
	return ""
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(item string) bool { return slices.Contains(b, item) })
}
