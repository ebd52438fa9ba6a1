package rules

import "maps"

// facts returns what an expression could learn about the current host, by variable. Secrets are hidden.
func (v *view) facts() map[string]any {
	facts := map[string]any{}
	for _, name := range HostVariables {
		facts[name] = v.variable(name)
		if fields, isMap := facts[name].(map[string]any); isMap && name != v.Constant {
			fields = maps.Clone(fields)
			for field, x := range fields {
				fields[field] = v.hide(name, field, x)
			}
			facts[name] = fields
		}
	}
	return facts
}
