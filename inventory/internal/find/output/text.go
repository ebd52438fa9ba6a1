package output

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/declared"
	"github.com/tfinventory/tf-inventory/inventory/internal/find/inventorytext"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// readText reads text that is a whole inventory, or some other shape as JSON, YAML or lines.
func (o *Output) readText(text string) {
	text = strings.TrimPrefix(text, "\uFEFF")
	declares := o.Name == declared.OutputName || o.file != nil
	doc, isJSON := jsonIn(text)
	switch {
	case isJSON:
		o.readDocument(doc)
	case len(text) > inventorytext.MaxBytes:
		o.Problems.Add(diag.New("%s is text past the limit of 16 MiB", o.Origin).Try("Output an object instead of rendering it."))
	case inventorytext.LikeYAML(text) && (declares || strings.Contains(text, "hosts")):
		doc, err := inventorytext.ParseYAML(text)
		o.Problems.Add(diag.At(o.Origin, err))
		o.readDocument(doc)
	case declares, inventorytext.LikeINI(text):
		o.readInventory(inventorytext.INI(text, o.Origin))
	default:
		o.readValue(text)
	}
}

// jsonIn undoes jsonencode.
func jsonIn(text string) (doc inventorytext.Document, isJSON bool) {
	if strings.IndexAny(strings.TrimSpace(text), "{[") != 0 {
		return doc, false
	}
	doc, err := inventorytext.ParseJSON(text)
	return doc, err == nil
}

func (o *Output) readDocument(doc inventorytext.Document) {
	if isLayout(doc.Value) || o.file != nil {
		o.readInventory(doc.Declaration(o.Origin))
	} else {
		o.readValue(doc.Value)
	}
}

// mindJinja says where Ansible would treat the Jinja of inventory text otherwise in a file.
func (o *Output) mindJinja(d *inventorytext.Declaration) {
	if o.reader.TrustTemplates {
		if d.Unsafe != "" {
			o.Problems.Add(diag.New("this Jinja is marked !unsafe, and --trust-templates would have Ansible evaluate it").
				At(o.Origin + ": " + d.Unsafe).Try("Wrap it in {%% raw %%} and {%% endraw %%} instead, or drop --trust-templates."))
		}
		return
	}
	var vars model.Vars
	for _, g := range d.Groups {
		vars = append(vars, g.Vars...)
	}
	for _, h := range d.Hosts {
		vars = append(vars, h.Vars...)
	}
	i := slices.IndexFunc(vars, func(v model.Var) bool { return ansible.HasJinja(v.Text()) })
	if i >= 0 && d.Unsafe == "" {
		o.Notes.Add(diag.New("%s holds Jinja, which reaches plays as plain text", diag.Quote(vars[i].Name)).At(vars[i].Origin).
			Try("To have it evaluated, as in an inventory file, set trust_templates: true."))
	}
}
