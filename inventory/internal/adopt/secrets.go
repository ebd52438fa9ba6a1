package adopt

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// secrets are the texts of the other's secret variables and of our sensitive outputs. They must not get out within another variable either.
type secrets []string

func secretsOf(ours, other *model.Inventory) (s secrets) {
	const shortest = 6 // a shorter one turns up by chance
	add := func(v any) {
		if text, isText := v.(string); isText && len(text) >= shortest && !isIP(text) {
			s = append(s, text)
		}
	}
	for _, v := range other.AllVars() {
		if v.Masked() {
			add(v.Value)
		}
	}
	seen := map[int]bool{}
	for _, h := range ours.Hosts {
		if seen[h.Source] {
			continue
		}
		seen[h.Source] = true
		for _, output := range outputsOf(h) {
			if hidden, isSensitive := output.(value.Secret); isSensitive {
				add(hidden.Value)
			}
		}
	}
	return model.Distinct(s)
}

// in reports whether a variable is a secret, or holds one.
func (s secrets) in(v model.Var) bool {
	if _, isFlag := v.Value.(bool); !v.Sensitive && (isFlag || v.Value == nil || v.Value == "") {
		return false
	}
	if slices.Contains(connection.UserVars(), v.Name) { // as with vagrant, whose password is vagrant
		return v.Masked()
	}
	return v.Masked() || holds(v.Value, s.within)
}

func (s secrets) within(part any) bool {
	text := value.Text(part)
	return strings.Contains(text, "PRIVATE KEY-----") || slices.ContainsFunc(s, func(secret string) bool { return strings.Contains(text, secret) })
}
