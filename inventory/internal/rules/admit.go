package rules

import (
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// admit marks variables as having come from Terraform, and refuses what cannot be passed on as plain data.
func (s *Source) admit(vars model.Vars) error {
	trustTemplates := settings.TrustTemplates.In(s.Settings)
	var problems diag.List
	for i := range vars {
		vars[i].Trusted = trustTemplates
		problems.Add(checkVar(vars[i]))
	}
	return problems.Err()
}

func checkVar(v model.Var) error {
	if v.Name == "" || !ansible.SafeKey(v.Name) {
		return diag.New("a variable's name is empty, holds Jinja or starts with __ansible_").Try("Rename it.")
	}
	if err := ansible.CheckValue(v.Value); err != nil {
		return diag.At("variable "+diag.Quote(v.Name), err)
	}
	if v.Name == ansible.PriorityVar {
		if _, ok := ansible.Priority(v.Value); !ok {
			return diag.New("%s is not a number", v.Name).Try("Correct it, or leave it out.")
		}
	}
	if v.Template() {
		return nil
	}
	switch v.Name {
	case ansible.PortVar, ansible.SSHPortVar:
		if _, ok := address.ParsePort(v.Text()); !ok {
			return diag.New("%s is not a number from 1 to 65535", v.Name).Try("Correct it, or leave it out.")
		}
	case ansible.HostVar, ansible.SSHHostVar: // a group or a rule can set the address too
		if strings.HasPrefix(strings.TrimSpace(v.Text()), "-") {
			return diag.New(`%s starts with "-", which ssh would read as an option`, v.Name).Try("Correct it, or leave it out.")
		}
	}
	return nil
}
