package config

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/discover"
	"github.com/tfinventory/tf-inventory/inventory/internal/expr"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/yamlvalue"
)

// each reads every item of a list.
func each(read func(*yaml.Node)) func(*yaml.Node) {
	return func(n *yaml.Node) {
		for _, item := range items(n) {
			read(item)
		}
	}
}

func (p *parser) topKeys() keys {
	f := p.file
	known := keys{
		"sources":         p.sources,
		"read":            func(n *yaml.Node) { f.AlwaysTerraform = p.text(n, OneOf("auto", "terraform")) == "terraform" },
		"user":            func(n *yaml.Node) { f.User = p.text(n, nil) },
		"address":         func(n *yaml.Node) { f.Address = p.texts(n, checkAddress) },
		"missing_address": func(n *yaml.Node) { f.SkipMissing = p.text(n, OneOf("error", "skip")) == "skip" },
		"allow_empty":     func(n *yaml.Node) { f.AllowEmpty = p.flag(n) },
		"trust_templates": func(n *yaml.Node) { f.TrustTemplates = p.flag(n) },
		"timeout":         func(n *yaml.Node) { f.Timeout = p.duration(n, false) },
		"cache":           func(n *yaml.Node) { f.Cache = p.duration(n, true) },
		"on_error":        func(n *yaml.Node) { f.OnError = p.text(n, OneOf("auto", "abort", "exit")) },
		"snapshot":        func(n *yaml.Node) { f.Snapshot = p.path(p.text(n, nil)) },

		"vars":         func(n *yaml.Node) { p.addGroupVars(ansible.All, n, n) },
		"group_vars":   p.groupVars,
		"output_vars":  p.outputVars,
		"filter":       func(n *yaml.Node) { f.Rules.Filter = p.hostExpression(n) },
		"hostnames":    each(func(n *yaml.Node) { f.Rules.Hostnames = append(f.Rules.Hostnames, p.hostExpression(n)) }),
		"compose":      func(n *yaml.Node) { f.Rules.Compose = p.named(n, checkVariable) },
		"groups":       func(n *yaml.Node) { f.Rules.Groups = p.named(n, checkOwnGroup) },
		"keyed_groups": each(p.keyedGroup),
		"machines":     each(p.machineType),
	}
	maps.Copy(known, p.readingKeys(&f.Reading))
	return known
}

func (p *parser) readingKeys(r *Reading) keys {
	agree := func(n *yaml.Node) { p.fail(n, CheckChoice(r.Outputs, r.From)) }
	return keys{
		"workspace": func(n *yaml.Node) { r.Workspace = p.text(n, nil) },
		"outputs":   func(n *yaml.Node) { r.Outputs = p.texts(n, discover.CheckPattern); agree(n) },
		"from":      func(n *yaml.Node) { r.From = p.texts(n, OneOf(discover.Kinds...)); agree(n) },
		"binary": func(n *yaml.Node) {
			if r.Binary = p.text(n, nil); strings.ContainsAny(r.Binary, `/\`) {
				r.Binary = p.path(r.Binary)
			}
		},
	}
}

// CheckChoice refuses named outputs together with another kind of host.
func CheckChoice(outputs, from []string) error {
	for _, kind := range from {
		if len(outputs) > 0 && kind != discover.FromOutputs {
			return diag.New("named outputs are the only source of hosts, so `from: %s` cannot apply", diag.Clip(kind, 40)).Try("Keep one of the two settings.")
		}
	}
	return nil
}

func (p *parser) sources(list *yaml.Node) {
	if len(items(list)) == 0 {
		p.fail(list, diag.New("the list of sources is empty").Try("Add one, or remove the key."))
	}
	for _, n := range items(list) {
		var s Source
		known := keys{
			"path":   func(n *yaml.Node) { s.Path = p.path(p.text(n, nil)) },
			"name":   func(n *yaml.Node) { s.Name = p.text(n, nil) },
			"prefix": func(n *yaml.Node) { s.Prefix = p.text(n, checkPrefix) },
			"vars":   func(n *yaml.Node) { s.Vars = p.vars(n) },
		}
		maps.Copy(known, p.readingKeys(&s.Reading))
		if yamlvalue.Resolve(n).Kind == yaml.ScalarNode {
			known["path"](n)
		} else {
			p.object(n, "a source", known, "path")
		}
		p.file.Sources = append(p.file.Sources, s)
	}
}

func (p *parser) vars(n *yaml.Node) model.Vars {
	var vars model.Vars
	for _, pair := range p.pairs(n) {
		v := model.Var{Name: p.text(pair.Key, checkVariable), Value: yamlvalue.Value(pair.Value), Origin: p.where(pair.Key), Trusted: true}
		text, _ := v.Value.(string)
		v.Sensitive = ansible.IsPassword(v.Name) && !ansible.HasJinja(text)
		p.fail(pair.Value, ansible.CheckKeys(v.Value))
		vars = append(vars, v)
	}
	slices.SortFunc(vars, func(a, b model.Var) int { return strings.Compare(a.Name, b.Name) })
	return vars
}

func (p *parser) addGroupVars(group string, at, vars *yaml.Node) {
	p.file.Rules.GroupVars = append(p.file.Rules.GroupVars, &model.Group{Name: group, Origin: p.where(at), Vars: p.vars(vars)})
}

func (p *parser) groupVars(n *yaml.Node) {
	for _, group := range p.pairs(n) {
		p.addGroupVars(p.text(group.Key, checkGroup), group.Key, group.Value)
	}
}

func (p *parser) outputVars(n *yaml.Node) {
	for _, group := range p.pairs(n) {
		name := p.text(group.Key, checkGroup)
		for _, pair := range p.pairs(group.Value) {
			p.file.Rules.OutputVars = append(p.file.Rules.OutputVars, rules.OutputVar{
				Group: name, Name: p.text(pair.Key, checkVariable), Output: p.text(pair.Value, nil), Where: p.where(pair.Value),
			})
		}
	}
}

func (p *parser) hostExpression(n *yaml.Node) *expr.Expr { return p.expression(n, rules.HostVariables) }

func (p *parser) named(n *yaml.Node, checkName func(string) error) []rules.Named {
	var named []rules.Named
	for _, pair := range p.pairs(n) {
		named = append(named, rules.Named{Name: p.text(pair.Key, checkName), Expr: p.hostExpression(pair.Value)})
	}
	return named
}

func (p *parser) keyedGroup(n *yaml.Node) {
	k := rules.KeyedGroup{Separator: "_", LeadingSeparator: true, TrailingSeparator: true}
	p.object(n, "a keyed group", keys{
		"key":                func(n *yaml.Node) { k.Key = p.hostExpression(n) },
		"prefix":             func(n *yaml.Node) { k.Prefix, _ = p.anyText(n) },
		"separator":          func(n *yaml.Node) { k.Separator, _ = p.anyText(n) },
		"parent_group":       func(n *yaml.Node) { k.Parent = p.text(n, checkOwnGroup) },
		"leading_separator":  func(n *yaml.Node) { k.LeadingSeparator = p.flag(n) },
		"trailing_separator": func(n *yaml.Node) { k.TrailingSeparator = p.flag(n) },
		"default_value": func(n *yaml.Node) {
			text, _ := p.anyText(n)
			k.Default = &text
		},
	}, "key")
	p.file.Rules.Keyed = append(p.file.Rules.Keyed, k)
}

func (p *parser) machineType(n *yaml.Node) {
	t := rules.MachineType{Fields: map[string]*expr.Expr{}}
	known := keys{"type": func(n *yaml.Node) { t.Type = p.text(n, p.checkNewType) }}
	for _, field := range rules.MachineFields {
		known[field] = func(n *yaml.Node) { t.Fields[field] = p.expression(n, rules.MachineVariables) }
	}
	problems := len(p.problems)
	p.object(n, "a machine type", known, "type")
	if len(p.problems) == problems && t.Fields["public_ip"] == nil && t.Fields["private_ip"] == nil && t.Fields["ipv6"] == nil {
		p.fail(n, diag.New("the machine type has no address").Try("Add public_ip, private_ip or ipv6."))
	}
	p.file.Rules.Machines = append(p.file.Rules.Machines, t)
}

func (p *parser) checkNewType(name string) error {
	for _, t := range p.file.Rules.Machines {
		if t.Type == name {
			return diag.New("the type %s is described twice", diag.Quote(name)).Try("Keep one of them.")
		}
	}
	return nil
}

func checkAddress(text string) error {
	_, err := address.ParseOrder([]string{text})
	return err
}

func checkPrefix(prefix string) error {
	if err := ansible.CheckHostName(prefix + "x"); err != nil {
		return diag.New("a name with this prefix %v", err).Try("Use letters, digits, - and _.")
	}
	return nil
}

func checkVariable(name string) error {
	if !ansible.IsIdentifier(name) || !ansible.SafeKey(name) {
		return diag.New("%s is not a valid name for a variable", diag.Quote(name)).Try("Use letters, digits and _, and start with a letter.")
	}
	return nil
}

func checkGroup(name string) error {
	if valid := ansible.GroupName(name); valid != name {
		return diag.New("%s is not a valid name for a group", diag.Quote(name)).Try("Did you mean %s?", diag.Quote(valid))
	}
	return nil
}

func checkOwnGroup(name string) error {
	if name == ansible.All || name == ansible.Ungrouped {
		return diag.New("Ansible decides the members of %s by itself", name).Try("Choose another name.")
	}
	return checkGroup(name)
}
