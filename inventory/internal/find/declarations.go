package find

import (
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/slice"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/candidate"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/declared"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/output"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// declarations takes the ansible_host resources, the output ansible_inventory and, if asked,
// the data sources of that name. It reports whether the stack has any of them.
func (t *taking) declarations(withDataSources bool) bool {
	s := t.stack
	resources := s.Reader.ReadDeclaration(declared.Resources(s.State))
	var dataSources []declared.Declaration
	if withDataSources {
		dataSources = declared.DataSources(s.State)
	}
	out, hasOutput := s.Outputs[declared.OutputName]
	if len(resources.Hosts)+len(resources.Problems)+len(dataSources) == 0 && !hasOutput {
		return false
	}
	t.add(resources)
	if len(resources.Hosts) > 0 {
		t.Found(settings.Declared, "the ansible_host resources")
	}
	for _, d := range dataSources {
		t.Declarations = append(t.Declarations, d.Resource)
		t.Found(settings.Declared, d.Resource.Address)
		t.add(s.Reader.ReadDeclaration(d))
	}
	switch {
	case !hasOutput:
	case !out.Sensitive:
		t.Found(settings.Declared, "the output "+declared.OutputName)
		t.outputs([]*output.Output{s.Reader.Read(declared.OutputName, out, "")}, nil)
	case len(dataSources) > 0:
		t.leaveOutSensitive(declared.OutputName)
	default:
		t.Problems.Add(diag.New("the output %s declares the hosts, but it is sensitive and so is never guessed", declared.OutputName).
			Try("Name it: --output %s", declared.OutputName))
	}
	return true
}

// noteUndeclared leaves out the groups of a stack that declares no host, and the machines of one that does.
func (t *taking) noteUndeclared() {
	if !t.Gave(settings.Declared) {
		for _, g := range declared.Resources(t.stack.State).Groups {
			t.LeaveOut(g.Origin, "it declares a group, but the stack declares no host")
		}
		return
	}
	if len(t.stack.From) > 0 {
		return
	}
	isDeclared := func(text string) bool { return t.HasEntryAt(text) || t.Named(text) != nil }
	hasDeclared := func(c address.Candidate) bool { return isDeclared(c.Host) }
	for _, m := range t.stack.Machines {
		if !isDeclared(m.OwnName) && !slices.ContainsFunc(m.Addresses, hasDeclared) {
			t.LeaveOut(candidate.OriginOf(m), "the stack declares its hosts, and not this machine (--from declared,machines takes both)")
		}
	}
}

// files takes the rendered inventories. Several merge, as long as they agree.
func (t *taking) files() {
	files, err := t.chosenFiles()
	if err != nil {
		t.Problems.Add(err)
		return
	}
	hosts, earlier := 0, len(t.Problems)
	for _, inst := range files {
		file := t.stack.Reader.ReadFile(inst)
		hosts += len(file.Hosts)
		t.add(file)
	}
	where := "the inventory in " + diag.Few(state.Addresses(files))
	t.Declarations = append(t.Declarations, files...)
	t.Found(settings.Files, where)
	switch last := len(t.Problems) - 1; {
	case last >= earlier && len(files) > 1:
		const maxShown = 4
		var choices []string
		for _, inst := range files[:min(len(files), maxShown)] {
			choices = append(choices, shellquote.Join("--rendered", inst.Address))
		}
		t.Problems[last].Fix += "\nOr name the files to take: " + strings.Join(choices, " or ")
	case last < earlier && hosts == 0:
		t.Problems.Add(diag.New("%s lists no host", where).Try(checkResources).OfKind(diag.Empty))
	}
}

// chosenFiles returns the files that the user names, whatever they look like, or else the inventories.
func (t *taking) chosenFiles() ([]*state.Instance, error) {
	s := t.stack
	all, inventories := declared.Files(s.State), declared.Inventories(s.State)
	addresses := state.Addresses(all)
	switch {
	case len(all) == 0:
		return nil, noneOfKind(s, settings.Files, "the state has no local_file or local_sensitive_file")
	case len(s.Rendered) == 0 && len(inventories) == 0:
		return nil, diag.New("no file that the stack renders looks like an inventory: %s", diag.Few(addresses)).
			Try("If one is, name it: --rendered ADDRESS. %s", allowEmpty).OfKind(diag.Empty)
	case len(s.Rendered) == 0:
		return inventories, nil
	}
	for _, pattern := range s.Rendered {
		if !slices.ContainsFunc(addresses, diag.Ignoring([]string{pattern})) {
			return nil, diag.New("the stack renders no file at %s", diag.Quote(pattern)).Try("%s", diag.Choose(pattern, addresses))
		}
	}
	named := diag.Ignoring(s.Rendered)
	for _, inst := range inventories {
		if !named(inst.Address) {
			t.LeaveOut(inst.Address, "it is an inventory, and --rendered does not name it")
		}
	}
	return slice.Keep(all, func(inst *state.Instance) bool { return named(inst.Address) }), nil
}
