package inventory

import (
	"io"
	"path/filepath"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/discover"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
)

// DefaultTimeout bounds the reading of the sources unless [Config.Timeout] is set.
const DefaultTimeout = 2 * time.Minute

// A Config says where hosts come from. Its fields are the command's settings,
// and its zero value reads the working directory. Rules such as filter and
// keyed_groups come only from [ReadConfig].
type Config struct {
	// Sources default to $TF_STATE, else to the config file's folder or
	// DefaultDir if that holds Terraform files, else to the working directory.
	Sources    []Source
	DefaultDir string
	// Value, if not nil, is the JSON value of a hosts output, and replaces every source.
	Value []byte
	// Stdin is what the path "-" reads. It defaults to the process's.
	Stdin io.Reader

	// These apply to each source that does not set its own.
	Workspace string
	Binary    string
	Outputs   []string
	From      []string

	Address         []string // order of preference
	User            string
	AlwaysTerraform bool // never read a local state directly
	SkipMissing     bool // leave out hosts with no address, rather than fail
	AllowEmpty      bool
	TrustTemplates  bool
	Timeout         time.Duration
	Cache           time.Duration

	// Trace ties each host to its resource, and sets [Host.Machine].
	Trace bool

	// OnError and Snapshot carry the file's settings to the command. Load ignores them.
	OnError, Snapshot string

	file *config.File
}

// A Source is a Terraform folder, a saved file, a glob of either, or "-".
type Source struct {
	Path string
	// Name is a group of the source's hosts, and Prefix goes before each host's
	// name. In both, "{folder}" stands for the last element of the path.
	Name, Prefix string

	Workspace string
	Binary    string
	Outputs   []string
	From      []string

	vars model.Vars
}

// ReadConfig reads a config file. With an error it also returns the settings
// that it understood, so that the caller can honour OnError.
func ReadConfig(path string) (Config, error) {
	f, err := config.Read(path)
	return configFrom(f), export(err)
}

func configFrom(f *config.File) Config {
	c := Config{
		Workspace: f.Workspace, Binary: f.Binary, Outputs: f.Outputs, From: f.From,
		Address: f.Address, User: f.User, AlwaysTerraform: f.AlwaysTerraform, SkipMissing: f.SkipMissing,
		AllowEmpty: f.AllowEmpty, TrustTemplates: f.TrustTemplates, Timeout: f.Timeout, Cache: f.Cache,
		OnError: f.OnError, Snapshot: f.Snapshot, file: f,
	}
	for _, s := range f.Sources {
		c.Sources = append(c.Sources, Source{
			Path: s.Path, Name: s.Name, Prefix: s.Prefix,
			Workspace: s.Workspace, Binary: s.Binary, Outputs: s.Outputs, From: s.From, vars: s.Vars,
		})
	}
	return c
}

// Validate checks the settings without reading any source. [Load] and [Guard] call it too.
func (c Config) Validate() error {
	_, err := address.ParseOrder(c.Address)
	problems := diag.From(err)
	for _, s := range append([]Source{{Outputs: c.Outputs, From: c.From}}, c.Sources...) {
		for _, pattern := range s.Outputs {
			problems.Add(discover.CheckPattern(pattern))
		}
		for _, kind := range s.From {
			problems.Add(config.OneOf(discover.Kinds...)(kind))
		}
		if len(problems) == 0 {
			problems.Add(config.CheckChoice(s.Outputs, s.From))
		}
	}
	return export(problems.Err())
}

// Dir returns the config file's folder or, with no file, that of the first source.
func (c Config) Dir() string {
	if c.file != nil {
		return filepath.Dir(c.file.Path)
	}
	if sources, err := c.expand(c.givenSources()[0]); err == nil {
		return sources[0].folder()
	}
	return "."
}

func (c Config) rules() *rules.Set {
	if c.file == nil {
		return new(rules.Set)
	}
	return &c.file.Rules
}

func (c Config) ruleOptions() rules.Options {
	return rules.Options{User: c.User, SkipMissing: c.SkipMissing, AllowEmpty: c.AllowEmpty, TrustTemplates: c.TrustTemplates}
}
