package find

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/inventorytext"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// The resources of the hashicorp/local provider that write a file.
const (
	fileResource          = "local_file"
	sensitiveFileResource = "local_sensitive_file"
)

// RequireFiles adds to need the files that the stack writes, which may be inventories.
func RequireFiles(need *state.Need) {
	for _, resourceType := range []string{fileResource, sensitiveFileResource} {
		need.Keep(resourceType, "filename", "content", "sensitive_content", "content_base64")
	}
}

func filenameOf(inst *state.Instance) string {
	name, _ := value.Reveal(inst.Attrs["filename"])
	return value.Text(name)
}

// contentOf does not rely on the marks alone: Terraform before 1.8 records none that come from a schema.
func contentOf(inst *state.Instance) (text string, sensitive bool) {
	for _, attribute := range []string{"content", "sensitive_content", "content_base64"} {
		v, marked := value.Reveal(inst.Attrs[attribute])
		text = value.Text(v)
		if attribute == "content_base64" && text != "" {
			text = decodeText(text)
		}
		if text != "" {
			return text, marked || attribute == "sensitive_content" || inst.Type == sensitiveFileResource
		}
	}
	return "", false
}

// decodeText returns the text that is in base64, or "".
func decodeText(encoded string) string {
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return ""
	}
	return string(value.ToUTF8(decoded))
}

// renderedFiles returns the files that the stack writes.
func (f *finder) renderedFiles() []*state.Instance {
	return keep(f.state.Instances, func(inst *state.Instance) bool {
		return inst.Live() && (inst.Type == fileResource || inst.Type == sensitiveFileResource)
	})
}

func (f *finder) renderedInventories() []*state.Instance {
	return keep(f.renderedFiles(), func(inst *state.Instance) bool {
		text, _ := contentOf(inst)
		return inventorytext.IsInventory(filenameOf(inst), text)
	})
}

// chosenFiles returns the files that the user names, whatever they look like, or else the inventories.
func (f *finder) chosenFiles() ([]*state.Instance, error) {
	all, inventories, patterns := f.renderedFiles(), f.renderedInventories(), settings.Rendered.In(f.settings)
	switch {
	case len(all) == 0:
		return nil, f.noneOfKind(settings.Files, "the state has no "+fileResource+" or "+sensitiveFileResource)
	case len(patterns) == 0 && len(inventories) == 0:
		return nil, diag.New("no file that the stack renders looks like an inventory: %s", few(addressesOf(all))).
			Try("If one is, name it: --rendered ADDRESS. %s", allowEmpty).OfKind(diag.Empty)
	case len(patterns) == 0:
		return inventories, nil
	}
	addresses := addressesOf(all)
	for _, pattern := range patterns {
		if !slices.ContainsFunc(addresses, diag.Ignoring([]string{pattern})) {
			return nil, diag.New("the stack renders no file at %s", diag.Quote(pattern)).Try("%s", diag.Choose(pattern, addresses))
		}
	}
	named := diag.Ignoring(patterns)
	for _, address := range addressesOf(inventories) {
		if !named(address) {
			f.catalog.leaveOut(address, "it is an inventory, and --rendered does not name it")
		}
	}
	return keep(all, func(inst *state.Instance) bool { return named(inst.Address) }), nil
}

func fileChoices(files []*state.Instance) string {
	const maxShown = 4
	var choices []string
	for _, inst := range files[:min(len(files), maxShown)] {
		choices = append(choices, shellquote.Join("--rendered", inst.Address))
	}
	return strings.Join(choices, " or ")
}

func (f *finder) readFile(inst *state.Instance) *output {
	text, sensitive := contentOf(inst)
	o := &output{Output: state.Output{Sensitive: sensitive}, finder: f, origin: inst.Address, file: inst.Address}
	o.readText(text)
	return o
}

// fileHosts takes the rendered inventories. Several merge, as long as they agree.
func (f *finder) fileHosts() {
	files, err := f.chosenFiles()
	if err != nil {
		f.problems.Add(err)
		return
	}
	var hosts []*Host
	problems := len(f.problems)
	for _, inst := range files {
		o := f.readFile(inst)
		hosts = append(hosts, o.hosts...)
		f.problems.Add(o.problems.Err())
		if len(o.problems) > 0 && len(files) > 1 {
			f.problems[len(f.problems)-1].Fix += "\nIf this file is no inventory, name those that are with --rendered."
		}
		clashes := len(f.problems)
		f.addAll(o)
		for i := clashes; i < len(f.problems); i++ {
			f.problems[i].Fix = "Make them agree, or name the one to take: " + fileChoices(files)
		}
	}
	f.found(settings.Files, "the inventory in "+few(addressesOf(files)))
	f.doubtFiles(files, hosts)
	if len(hosts) == 0 && len(f.problems) == problems {
		f.problems.Add(diag.New("the inventory in %s lists no host", few(addressesOf(files))).
			Try("Check the resources behind it, and run `terraform apply`. " + allowEmpty).OfKind(diag.Empty))
	}
}

func addressesOf(instances []*state.Instance) []string {
	addresses := make([]string, len(instances))
	for i, inst := range instances {
		addresses[i] = inst.Address
	}
	return addresses
}

// pointToFiles tells of an unused inventory where there are no hosts, or some have no address.
func (f *finder) pointToFiles() {
	lacksAddress := func(h *Host) bool { return h.NoAddress != "" }
	if len(f.catalog.Hosts) > 0 && !slices.ContainsFunc(f.catalog.Hosts, lacksAddress) {
		f.catalog.Instead = ""
		return
	}
	if f.asks(settings.Files) {
		return
	}
	files := f.renderedInventories()
	if len(files) == 0 {
		return
	}
	f.catalog.Instead = "The stack renders an inventory in " + few(addressesOf(files)) + ". To take it: --from files"
	f.catalog.Advise(f.problems)
}

// RenderedInventories returns the addresses of the files that look like inventories.
func RenderedInventories(st *state.State) []string {
	return addressesOf(newFinder(st, nil).renderedInventories())
}
