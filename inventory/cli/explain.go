package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

func explainCommand() *command {
	return &command{
		name:     "explain",
		operand:  "[HOST]",
		summary:  "show the hosts, and where each came from",
		examples: "tf-inventory explain\ntf-inventory explain web1",
		about: `Without HOST: a table of hosts, how each source was read, and what was left
out and why. With HOST: where its name, address, groups and variables came
from, and the resource behind it. Sensitive values are masked.`,
		formats: []string{asText, asJSON},
		run:     runExplain,
	}
}

type hostSummary struct {
	Name    string   `json:"name"`
	Address string   `json:"address"`
	Groups  []string `json:"groups"`
	Source  string   `json:"source"`
	Origin  string   `json:"origin"`
}

type hostTrace struct {
	hostSummary
	NameOrigin    string            `json:"name_origin"`
	AddressOrigin string            `json:"address_origin"`
	GroupOrigins  map[string]string `json:"group_origins"`
	Resources     []string          `json:"resources"`
	Evidence      string            `json:"evidence"`
	Machine       machineTrace      `json:"machine,omitzero"`
	Vouched       bool              `json:"vouched,omitempty"`
	Changes       []string          `json:"changes,omitempty"`
	Vars          []varTrace        `json:"vars"`
}

type machineTrace struct {
	Kind    model.MachineKind `json:"kind"`
	ID      string            `json:"id,omitempty"`
	Account string            `json:"account,omitempty"`
	Region  string            `json:"region,omitempty"`
	Project string            `json:"project,omitempty"`
	Zone    string            `json:"zone,omitempty"`
}

type varTrace struct {
	Name      string `json:"name"`
	Value     any    `json:"value"`
	Origin    string `json:"origin"`
	Sensitive bool   `json:"sensitive"`
}

func summarise(inv *model.Inventory, h *model.Host) hostSummary {
	s := hostSummary{h.Name, h.ShownAddress(), []string{}, inv.Sources[h.Source].Label, h.Origin}
	for _, m := range h.Groups {
		s.Groups = append(s.Groups, m.Group)
	}
	return s
}

func runExplain(ctx context.Context, in *invocation) error {
	inv, err := in.examine(ctx, traced)
	if err != nil {
		return err
	}
	if in.operand != "" {
		return in.explainHost(inv, in.operand)
	}
	report := struct {
		Hosts []hostSummary `json:"hosts"`
		provenance
	}{make([]hostSummary, len(inv.Hosts)), in.provenanceOf(inv)}
	rows := make([][]string, len(inv.Hosts))
	for i, h := range inv.Hosts {
		s := summarise(inv, h)
		report.Hosts[i], rows[i] = s, []string{s.Name, s.Address, strings.Join(s.Groups, ", "), s.Origin}
		if len(inv.Sources) > 1 {
			rows[i][3] += " in " + s.Source
		}
	}
	if format.In(in.flags) == asJSON {
		return writeJSON(in.stdout, report)
	}
	in.table([]string{"HOST", "ADDRESS", "GROUPS", "ORIGIN"}, rows)
	in.printProvenance(inv, nil)
	return nil
}

func trace(inv *model.Inventory, h *model.Host) hostTrace {
	t := hostTrace{
		hostSummary: summarise(inv, h), NameOrigin: h.NameOrigin, AddressOrigin: h.AddressOrigin, GroupOrigins: map[string]string{},
		Resources: append([]string{}, h.Tie.Resources...), Evidence: h.Tie.Evidence, Machine: machineTrace(h.Machine), Vars: []varTrace{},
		Vouched: h.Vouched, Changes: h.Changes,
	}
	for _, g := range inv.GroupsOf(h) {
		for _, parent := range g.Parents {
			t.GroupOrigins[parent] = "its child " + g.Name
		}
	}
	for _, m := range h.Groups {
		t.GroupOrigins[m.Group] = m.Origin
	}
	t.Groups = append([]string{}, value.Keys(t.GroupOrigins)...)
	for _, v := range inv.VarsOf(h) {
		shown := varTrace{v.Name, v.Value, v.Origin, v.Masked()}
		if shown.Sensitive {
			shown.Value = value.Masked
		}
		t.Vars = append(t.Vars, shown)
	}
	return t
}

func (in *invocation) explainHost(inv *model.Inventory, name string) error {
	h := inv.Host(name)
	if h == nil {
		return answerNo(inv.NoHost(name))
	}
	t := trace(inv, h)
	if format.In(in.flags) == asJSON {
		return writeJSON(in.stdout, t)
	}
	resource := cmp.Or(strings.Join(t.Resources, " or "), "(none)")
	facts := [][]string{
		{"Host", t.Name, "from " + t.NameOrigin},
		{"Address", t.Address, "from " + t.AddressOrigin},
		{"Resource", resource, "because " + t.Evidence},
		{"Source", t.Source},
	}
	if t.Vouched || len(t.Changes) > 0 {
		facts = append(facts, []string{"Cloud", t.Machine.ID, cmp.Or(strings.Join(t.Changes, "; "), "it is as the state has it")})
	}
	in.table(nil, facts)
	var groups, vars [][]string
	for _, group := range t.Groups {
		groups = append(groups, []string{group, t.GroupOrigins[group]})
	}
	for _, v := range t.Vars {
		vars = append(vars, []string{v.Name, shownValue(v), v.Origin})
	}
	if len(groups) > 0 {
		in.printf("")
		in.table([]string{"GROUP", "FROM"}, groups)
	}
	if len(vars) > 0 {
		in.printf("")
		in.table([]string{"VARIABLE", "VALUE", "FROM"}, vars)
	}
	return nil
}

func shownValue(v varTrace) string {
	const maxLength = 60
	if v.Sensitive {
		return value.Masked
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v.Value) // every value came from JSON or can be it
	return diag.Clip(strings.TrimSpace(text.String()), maxLength)
}
