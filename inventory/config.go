package inventory

import (
	"io"
	"os"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/pipeline"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// DefaultTimeout bounds the reading of the sources unless [Config.Timeout] is set.
const DefaultTimeout = settings.DefaultTimeout

// A Config says where hosts come from. Its zero value reads the working
// directory. Settings that have no field here, and rules such as filter and
// keyed_groups, come from [ParseConfig] or [ReadConfig].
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
	AlwaysTerraform bool // never read a state directly
	SkipMissing     bool // leave out hosts with no address, rather than fail
	AllowEmpty      bool
	TrustTemplates  bool
	Timeout         time.Duration
	Cache           time.Duration

	// Trace ties each host to its resource, and sets [Host.Machine].
	Trace bool

	// OnError and Snapshot hold those keys of a config file.
	//
	// Deprecated: They concern only the command, and Load ignores them.
	OnError, Snapshot string

	parsed config.Config
}

// A Source is a Terraform folder, a saved file, a glob of either, the URL of a state, or "-".
type Source struct {
	Path string
	// Name is a group of the source's hosts, and Prefix goes before each host's
	// name. In both, "{folder}" stands for the last element of the path, and "{workspace}" for the workspace.
	Name, Prefix string

	Workspace string
	Binary    string
	Outputs   []string
	From      []string

	parsed source.Spec
}

// ReadConfig reads a config file. With an error it also returns the settings that it understood.
func ReadConfig(path string) (Config, error) {
	parsed, err := config.Read(path)
	return publishConfig(parsed), publishError(err)
}

// ParseConfig is like [ReadConfig], for a config that is already in memory. It
// need not exist at path, which names it in messages and is where its relative paths start.
func ParseConfig(path string, text []byte) (Config, error) {
	parsed, err := config.Parse(path, text)
	return publishConfig(parsed), publishError(err)
}

// Validate checks the settings without reading any source. [Load] and [Guard] call it too.
func (c Config) Validate() error {
	_, err := c.request()
	return err
}

// Dir returns the config file's folder or, with no file, that of the first source.
//
// Deprecated: Only the command needed it, to place the snapshot.
func (c Config) Dir() string {
	r, _ := c.request()
	return r.Dir()
}

func publishConfig(parsed config.Config) Config {
	v := parsed.Settings
	c := Config{
		Workspace:       settings.Workspace.In(v),
		Binary:          settings.Binary.In(v),
		Outputs:         v.Texts(settings.Output.Row),
		From:            v.Texts(settings.From.Row),
		Address:         v.Texts(settings.Address.Row),
		User:            settings.User.In(v),
		AlwaysTerraform: settings.Read.In(v) == settings.ReadTerraform,
		SkipMissing:     settings.MissingAddress.In(v) == settings.MissingSkips,
		AllowEmpty:      settings.AllowEmpty.In(v),
		TrustTemplates:  settings.TrustTemplates.In(v),
		Timeout:         settings.Timeout.In(v),
		Cache:           settings.Cache.In(v),
		OnError:         settings.OnError.In(v),
		Snapshot:        settings.Snapshot.In(v),
		parsed:          parsed,
	}
	for _, s := range parsed.Sources {
		c.Sources = append(c.Sources, Source{
			Path: s.Location, Name: s.Name, Prefix: s.Prefix, parsed: s,
			Workspace: settings.Workspace.In(s.Settings),
			Binary:    settings.Binary.In(s.Settings),
			Outputs:   s.Settings.Texts(settings.Output.Row),
			From:      s.Settings.Texts(settings.From.Row),
		})
	}
	return c
}

// request lays the fields, which a caller may have changed, over what was parsed.
func (c Config) request() (pipeline.Request, error) {
	r := pipeline.Request{Config: c.parsed, Input: source.Input{Stdin: c.Stdin, Value: c.Value}, Home: c.DefaultDir, Trace: c.Trace}
	if r.Stdin == nil {
		r.Stdin = os.Stdin
	}
	var problems diag.List
	top := fields{r.Settings, &problems}
	top.setReading(Source{Workspace: c.Workspace, Binary: c.Binary, Outputs: c.Outputs, From: c.From})
	top.set(settings.Address.Row, c.Address...)
	top.setIf(c.User != "", settings.User.Row, c.User)
	top.setIf(c.SkipMissing, settings.MissingAddress.Row, settings.MissingSkips)
	top.setIf(c.AllowEmpty, settings.AllowEmpty.Row, "true")
	top.setIf(c.TrustTemplates, settings.TrustTemplates.Row, "true")
	top.setIf(c.Timeout != 0, settings.Timeout.Row, c.Timeout.String())
	top.setIf(c.Cache > 0, settings.Cache.Row, c.Cache.String())
	if c.AlwaysTerraform != (settings.Read.In(top.values) == settings.ReadTerraform) {
		top.setIf(c.AlwaysTerraform, settings.Read.Row, settings.ReadTerraform)
	}
	r.Settings, r.Sources = top.values, nil
	for _, s := range c.Sources {
		own := fields{s.parsed.Settings, &problems}
		own.setReading(s)
		spec := s.parsed
		spec.Location, spec.Name, spec.Prefix, spec.Settings = s.Path, s.Name, s.Prefix, own.values
		if s.Path == "" && !own.values.Over(r.Settings).Has(settings.Backend.Row) {
			problems.Add(diag.New("a source has no path").Try("Set Source.Path.").OfKind(diag.Setting))
		}
		r.Sources = append(r.Sources, spec)
	}
	return r, publishError(problems.Err())
}

// fields turns a struct's fields into settings.
type fields struct {
	values   settings.Values
	problems *diag.List
}

func (f *fields) set(row *settings.Row, texts ...string) {
	f.values = f.values.With(row)
	for _, text := range texts {
		f.problems.Add(f.values.Add(row, text))
	}
}

func (f *fields) setIf(given bool, row *settings.Row, text string) {
	if given {
		f.set(row, text)
	} else {
		f.set(row)
	}
}

func (f *fields) setReading(s Source) {
	f.setIf(s.Workspace != "", settings.Workspace.Row, s.Workspace)
	f.setIf(s.Binary != "", settings.Binary.Row, s.Binary)
	f.set(settings.Output.Row, s.Outputs...)
	f.set(settings.From.Row, s.From...)
	f.problems.Add(f.values.Check())
}
