package model

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/secrecy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// A Var is a variable. Its value holds no [value.Secret], and may be shared.
type Var struct {
	Name      string
	Value     any
	Origin    string
	Sensitive bool // the value came from a sensitive one; reports go by [Var.Secrecy]
	Trusted   bool // Ansible may evaluate Jinja in it
	// Plain is what a template of our own gives if Ansible's settings add nothing, or "".
	Plain string `json:",omitempty"`
}

// NewVar returns a variable for v, which is sensitive if any part of v is a [value.Secret].
func NewVar(name string, v any, origin string) Var {
	plain, sensitive := value.Reveal(v)
	return Var{Name: name, Value: plain, Origin: origin, Sensitive: sensitive}
}

// Secrecy says how carefully the value is kept. A template only refers to a secret, whatever its name.
func (v Var) Secrecy() secrecy.Degree {
	switch {
	case v.Sensitive:
		return secrecy.Sensitive
	case v.Template():
		return secrecy.Plain
	}
	degree := secrecy.Of(v.Name)
	if degree == secrecy.Plain && (secrecy.LikeSecrets(v.Name) || v.holdsSecret(v.Value)) {
		return secrecy.Suspected
	}
	return degree
}

var passwordInURL = lazy.Regexp(`://[^/\s:@]*:[^\s@]+@`)

// holdsSecret reports whether a part of the value is named like a secret, or is a URL with a password.
func (v Var) holdsSecret(part any) bool {
	switch part := part.(type) {
	case string:
		if strings.HasPrefix(part, "{") || strings.HasPrefix(part, "[") { // as from jsonencode
			if decoded, err := value.ParseJSON([]byte(part)); err == nil {
				return v.holdsSecret(decoded)
			}
		}
		return strings.Contains(part, "://") && v.isLiteral(part) && passwordInURL().MatchString(part)
	case []any:
		return slices.ContainsFunc(part, v.holdsSecret)
	case map[string]any:
		for key, field := range part {
			name := key
			if key == "value" { // as in {name: DB_PASSWORD, value: …}
				name = cmp.Or(value.Text(part["name"]), value.Text(part["key"]))
			}
			if secrecy.LikeSecrets(name) && v.isLiteral(field) || v.holdsSecret(field) {
				return true
			}
		}
	}
	return false
}

// isLiteral reports whether a part of the value could be a secret itself. A flag, a blank or a template cannot.
func (v Var) isLiteral(part any) bool {
	switch part := part.(type) {
	case nil, bool:
		return false
	case string:
		return part != "" && (!v.Trusted || !ansible.HasJinja(part))
	}
	return true
}

// Masked reports whether reports and caches must leave the value out.
func (v Var) Masked() bool { return v.Secrecy() != secrecy.Plain }

// Unsafe reports whether text, a string within the value, must be marked so that Ansible does not evaluate it.
func (v Var) Unsafe(text string) bool { return !v.Trusted && ansible.HasJinja(text) }

// Template reports whether the value is a string that Ansible will evaluate.
func (v Var) Template() bool { return v.Trusted && ansible.HasJinja(v.Text()) }

// Text returns a string, number or bool as text, and "" for any other value.
func (v Var) Text() string { return value.Text(v.Value) }

// Vars are variables with distinct names, sorted by name.
type Vars []Var

func (vs Vars) search(name string) (int, bool) {
	return sort.Find(len(vs), func(i int) int { return strings.Compare(name, vs[i].Name) })
}

// starting returns the variables whose names have a prefix.
func (vs Vars) starting(prefix string) Vars {
	start, _ := vs.search(prefix)
	end := start
	for end < len(vs) && strings.HasPrefix(vs[end].Name, prefix) {
		end++
	}
	return vs[start:end]
}

// Get returns the variable with the first of the names that is set, or nil.
func (vs Vars) Get(names ...string) *Var {
	for _, name := range names {
		if i, found := vs.search(name); found {
			return &vs[i]
		}
	}
	return nil
}

// Set adds v, or replaces the variable of its name.
func (vs *Vars) Set(v Var) {
	if i, found := vs.search(v.Name); found {
		(*vs)[i] = v
	} else {
		*vs = slices.Insert(*vs, i, v)
	}
}

// SetDefault adds v, unless there is a variable of its name.
func (vs *Vars) SetDefault(v Var) {
	if vs.Get(v.Name) == nil {
		vs.Set(v)
	}
}
