package inventory

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/discover"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// Starter returns a short config, to be saved at path, that fits the sources of
// c, and the inventory that it gives. It writes nothing.
func Starter(ctx context.Context, c Config, path string) (text []byte, inv *Inventory, err error) {
	c.file, c.Cache = nil, 0
	text, err = bounded(ctx, c, func(ctx context.Context) ([]byte, error) { return c.draft(ctx, path) })
	if err != nil {
		return nil, nil, err
	}
	file, err := config.Parse(path, text)
	if err != nil {
		return nil, nil, export(err)
	}
	drafted := configFrom(file)
	drafted.Timeout = c.Timeout
	if inv, err = Load(ctx, drafted); err != nil {
		return nil, nil, err
	}
	return text, inv, nil
}

const starterTail = `# vars:                       # for every host; Jinja works here
#   ansible_python_interpreter: /usr/bin/python3
# groups:                     # expressions are HCL
#   databases: try(tags.Role, "") == "db"
# keyed_groups:
#   - {key: zone, prefix: az, default_value: unknown}
`

func (c Config) draft(ctx context.Context, path string) ([]byte, error) {
	sources, err := c.openSources(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	d := &draft{dir: dir, prefixed: len(sources) > 1}
	d.WriteString("# Where Ansible's hosts come from. Paths are relative to this file.\n# `tf-inventory explain` shows the result.\nsources:\n")
	for _, s := range sources {
		if s.kind == stdinSource || s.kind == valueSource {
			return nil, diag.New("a config cannot point at %s", s.Label).Try("Give --source a folder or a file.")
		}
		options := c.discovery(s)
		if err := c.read(ctx, s, c.need(options)); err != nil {
			return nil, diag.At(s.Label, err)
		}
		if err := d.source(s, options); err != nil {
			return nil, diag.At(s.Label, err)
		}
	}
	d.settings(c)
	return []byte(d.String() + starterTail), nil
}

type draft struct {
	strings.Builder
	dir         string
	prefixed    bool
	unreachable bool
}

func (d *draft) line(condition bool, format string, args ...any) {
	if condition {
		fmt.Fprintf(d, format+"\n", args...)
	}
}

func (d *draft) source(s *source, options discover.Options) (err error) {
	candidates := discover.AddressOutputs(s.State)
	if s.Catalog, err = discover.Hosts(s.State, options); err != nil && len(options.Outputs)+len(options.From) == 0 {
		// Discovery will not choose among outputs, but a config that shows its choice may.
		slices.SortStableFunc(candidates, func(a, b string) int { return rank(b) - rank(a) })
		for _, name := range candidates {
			options.Outputs = []string{name}
			if catalog, failed := discover.Hosts(s.State, options); failed == nil && !s.State.Outputs[name].Sensitive {
				s.Catalog, err = catalog, nil
				break
			}
		}
	}
	if err != nil {
		return err
	}
	d.unreachable = d.unreachable || slices.ContainsFunc(s.Catalog.Hosts, func(h *model.Host) bool {
		return h.NoAddress != "" && (h.Machine == nil || !h.Machine.Stopped)
	})
	outputs := options.Outputs
	if len(outputs)+len(options.From) == 0 && !slices.ContainsFunc(s.Catalog.Hosts, func(h *model.Host) bool { return h.Entry == nil || h.Entry.Output == "" }) {
		outputs = slices.DeleteFunc(slices.Clone(s.Catalog.Outputs), func(name string) bool { return name == "" || empty(s.State.Outputs[name].Value) })
	}
	binary := s.settings.Binary
	if filepath.Base(binary) != binary && binary != "" && !filepath.IsAbs(binary) {
		binary = "./" + d.relative(binary)
	}
	d.line(true, "  - path: %s", scalar(d.relative(s.settings.Path)))
	d.line(s.kind == folderSource && (s.settings.Workspace != "" || s.Workspace != "default"), "    workspace: %s", scalar(s.Workspace))
	d.line(binary != "", "    binary: %s", scalar(binary))
	d.line(d.prefixed, `    prefix: "{folder}-"`)
	d.line(len(options.From) > 0, "    from: %s", list(options.From))
	d.line(len(outputs) == 0, "    # The hosts are %s.", strings.Join(strings.Fields(s.Catalog.Rule), " "))
	others := slices.DeleteFunc(candidates, func(name string) bool { return slices.Contains(outputs, name) })
	d.line(len(outputs) > 0, "    outputs:")
	d.line(len(outputs) == 0 && len(others) > 0, "    # outputs:")
	for _, name := range outputs {
		d.line(true, "      - %s", scalar(name))
	}
	for _, name := range others {
		d.line(len(outputs) > 0, "      # - %s", scalar(name))
		d.line(len(outputs) == 0, "    #   - %s", scalar(name))
	}
	return nil
}

// relative returns a path as the config must spell it.
func (d *draft) relative(path string) string {
	path, _ = filepath.Abs(path)
	if relative, err := filepath.Rel(d.dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

func rank(output string) int {
	if discover.NamedLikeHosts(output) {
		return 1
	}
	return 0
}

func empty(v any) bool {
	fields, isMap := v.(map[string]any)
	return isMap && len(fields) == 0
}

func (d *draft) settings(c Config) {
	d.line(len(c.Address) > 0, "address: %s", list(c.Address))
	d.line(c.User != "", "user: %s", scalar(c.User))
	d.line(c.AlwaysTerraform, "read: terraform")
	d.line(c.SkipMissing || d.unreachable, "missing_address: skip         # `tf-inventory check` lists the hosts left out")
	d.line(c.AllowEmpty, "allow_empty: true")
	d.line(c.TrustTemplates, "trust_templates: true")
	d.line(c.Timeout != 0, "timeout: %v", c.Timeout)
	d.line(true, "")
	d.line(c.User == "", "# user: ansible")
	d.line(len(c.Address) == 0, "# address: [private, public]")
}

var plainText = regexp.MustCompile(`^[\w./][\w./-]*$`)

func scalar(text string) string {
	if plainText.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

func list(texts []string) string {
	items := make([]string, len(texts))
	for i, text := range texts {
		items[i] = scalar(text)
	}
	return "[" + strings.Join(items, ", ") + "]"
}
