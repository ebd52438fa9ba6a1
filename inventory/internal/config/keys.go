package config

import (
	"cmp"
	"strconv"

	"go.yaml.in/yaml/v4"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/secrecy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/yamlvalue"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules/expr"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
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
	set := &p.config.Rules
	known := keys{
		"sources":      p.sources,
		"vars":         func(n *yaml.Node) { p.addGroupVars(ansible.All, n, n) },
		"group_vars":   p.groupVars,
		"output_vars":  p.outputVars,
		"filter":       func(n *yaml.Node) { set.Filter = p.hostExpression(n) },
		"hostnames":    each(func(n *yaml.Node) { set.Hostnames = append(set.Hostnames, p.hostExpression(n)) }),
		"compose":      func(n *yaml.Node) { set.Compose = p.named(n, checkVariable) },
		"groups":       func(n *yaml.Node) { set.Groups = p.named(n, checkOwnGroup) },
		"keyed_groups": each(p.keyedGroup),
		"machines":     each(p.machineType),
	}
	for _, row := range settings.Table() {
		if !row.Is(settings.NoKey) {
			known[row.Key] = p.setting(row, p.config.Settings)
		}
	}
	return known
}

// setting returns what reads a row's key into values.
func (p *parser) setting(row *settings.Row, values settings.Values) func(*yaml.Node) {
	add := func(text string) error {
		if row.IsPath != nil && row.IsPath(text) {
			text = p.path(text)
		}
		return values.Add(row, text)
	}
	return func(n *yaml.Node) {
		sound := values.Check() == nil
		switch {
		case row.Switch:
			p.fail(n, add(strconv.FormatBool(p.flag(n))))
		case row.Lists:
			each(func(item *yaml.Node) { p.pairsOrText(item, p.names, add) })(n)
		case row.Pairs:
			each(func(item *yaml.Node) { p.pairsOrText(item, p.argument, add) })(n)
		case row.Split != nil:
			each(func(item *yaml.Node) { p.text(item, add) })(n)
		default:
			p.text(n, add)
		}
		if sound {
			p.fail(n, values.Check())
		}
	}
}

func (p *parser) sources(list *yaml.Node) {
	if len(items(list)) == 0 {
		p.fail(list, diag.New("the list of sources is empty").Try("Add one, or remove the key."))
	}
	for _, n := range items(list) {
		s := source.Spec{Base: p.path("."), Settings: settings.Values{}}
		known := keys{
			"path":    func(n *yaml.Node) { s.Location = p.text(n, nil) },
			"name":    func(n *yaml.Node) { s.Name = p.text(n, nil) },
			"prefix":  func(n *yaml.Node) { s.Prefix = p.text(n, checkPrefix) },
			"exclude": each(func(n *yaml.Node) { s.Exclude = append(s.Exclude, p.exclusion(n)) }),
			"vars":    func(n *yaml.Node) { s.Vars = p.vars(n) },
		}
		for _, row := range settings.Table() {
			if row.Is(settings.OfSource) {
				known[row.Key] = p.setting(row, s.Settings)
			}
		}
		if yamlvalue.Resolve(n).Kind == yaml.ScalarNode {
			known["path"](n)
		} else {
			p.object(n, "a source", known, "path", "backend")
		}
		s.Location = s.MapPath(p.path)
		p.config.Sources = append(p.config.Sources, s)
		if s.Name != "" && glob.Placeholders(s.Name) == nil {
			p.config.Rules.SourceNames = append(p.config.Rules.SourceNames, s.Name)
		}
	}
}

func (p *parser) vars(n *yaml.Node) model.Vars {
	var vars model.Vars
	for _, pair := range p.pairs(n) {
		v := model.Var{Name: p.text(pair.Key, checkVariable), Value: yamlvalue.Value(pair.Value), Origin: p.where(pair.Key), Trusted: true}
		p.fail(pair.Value, ansible.CheckValue(v.Value))
		vars.Set(v)
	}
	return vars
}

func (p *parser) addGroupVars(group string, at, vars *yaml.Node) {
	p.config.Rules.GroupVars = append(p.config.Rules.GroupVars, &model.Group{Name: group, Origin: p.where(at), Vars: p.vars(vars)})
}

func (p *parser) groupVars(n *yaml.Node) {
	for _, group := range p.pairs(n) {
		p.addGroupVars(p.text(group.Key, ansible.CheckGroupName), group.Key, group.Value)
	}
}

func (p *parser) outputVars(n *yaml.Node) {
	for _, group := range p.pairs(n) {
		name := p.text(group.Key, ansible.CheckGroupName)
		for _, pair := range p.pairs(group.Value) {
			p.config.Rules.OutputVars = append(p.config.Rules.OutputVars, rules.OutputVar{
				Group: name, Name: p.text(pair.Key, checkVariable), Output: p.text(pair.Value, nil), Where: p.where(pair.Value),
			})
		}
	}
}

func (p *parser) hostExpression(n *yaml.Node) *expr.Expr { return p.expression(n, rules.HostVariables) }

func (p *parser) named(n *yaml.Node, checkName func(string) error) []rules.Named {
	var named []rules.Named
	for _, pair := range p.pairs(n) {
		name, read := p.text(pair.Key, checkName), p.hostExpression
		if secrecy.LikeSecret(name) {
			read = p.secretExpression
		}
		named = append(named, rules.Named{Name: name, Expr: read(pair.Value)})
	}
	return named
}

// secretExpression quotes nothing of one that is not valid, which may be the secret itself.
func (p *parser) secretExpression(n *yaml.Node) *expr.Expr {
	aside := parser{shown: p.shown}
	e := aside.hostExpression(n)
	if len(aside.problems) > 0 {
		p.fail(n, diag.New("this is not a valid expression. It is not shown, as it may be a secret").
			Try("Correct it. Plain text goes in `vars`."))
	}
	return e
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
	p.config.Rules.Keyed = append(p.config.Rules.Keyed, k)
}

func (p *parser) machineType(n *yaml.Node) {
	var resourceType string
	fields := map[string]*expr.Expr{}
	known := keys{"type": func(n *yaml.Node) { resourceType = p.text(n, p.checkNewType) }}
	for _, field := range machine.TaughtFields {
		known[field] = func(n *yaml.Node) { fields[field] = p.expression(n, machine.TaughtVariables) }
	}
	problems := len(p.problems)
	p.object(n, "a machine type", known, "type")
	if len(p.problems) == problems && cmp.Or(fields["public_ip"], fields["private_ip"], fields["ipv6"]) == nil {
		p.fail(n, diag.New("the machine type has no address").Try("Add public_ip, private_ip or ipv6."))
	}
	p.config.Machines[resourceType] = fields
}

func (p *parser) checkNewType(name string) error {
	if p.config.Machines[name] != nil {
		return diag.New("the type %s is described twice", diag.Quote(name)).Try("Keep one of them.")
	}
	return nil
}

func checkPrefix(prefix string) error {
	if err := ansible.CheckHostName(glob.Replace(prefix, func(string) string { return "x" }) + "x"); err != nil {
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

func checkOwnGroup(name string) error {
	if ansible.Implicit(name) {
		return diag.New("Ansible decides the members of %s by itself", name).Try("Choose another name.")
	}
	return ansible.CheckGroupName(name)
}
