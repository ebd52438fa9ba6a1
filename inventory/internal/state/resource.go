package state

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// A Resource is a resource block in one instance of a module.
type Resource struct {
	Module string // such as module.app["blue"]; "" at the root
	Data   bool
	Type   string
	Name   string

	calls []ModuleCall // parsed on first use
}

// InstanceAddress returns the address of the resource's instance with this key.
func (r *Resource) InstanceAddress(key Key) string {
	var module, mode string
	if r.Module != "" {
		module = r.Module + "."
	}
	if r.Data {
		mode = "data."
	}
	return module + mode + r.Type + "." + r.Name + key.suffix()
}

// Block returns the resource's address without any key, as a dependency on it is written.
func (r *Resource) Block() string { return r.withModuleKeys("") }

// Pattern returns the address of the resource block as the ignore setting names it, with all its instances.
func (r *Resource) Pattern() string { return r.withModuleKeys("[*]") }

func (r *Resource) withModuleKeys(key string) string {
	var modules []string
	for _, call := range r.Calls() {
		module := "module." + call.Name
		if call.Key.Kind != NoKey {
			module += key
		}
		modules = append(modules, module)
	}
	block := Resource{Module: strings.Join(modules, "."), Data: r.Data, Type: r.Type, Name: r.Name}
	return block.InstanceAddress(Key{})
}

// Addresses returns those of some instances.
func Addresses(instances []*Instance) []string {
	addresses := make([]string, len(instances))
	for i, inst := range instances {
		addresses[i] = inst.Address
	}
	return addresses
}

// A Key tells apart the instances of a resource or module. The zero Key is that
// of a block with neither count nor for_each.
type Key struct {
	Text string
	Kind KeyKind
}

// A KeyKind is the meta-argument that made a key.
type KeyKind uint8

// The kinds of key.
const (
	NoKey KeyKind = iota
	Count
	ForEach
)

// keyOf returns the key that a decoded index stands for.
func keyOf(index any) Key {
	switch index := index.(type) {
	case nil:
		return Key{}
	case string:
		return Key{index, ForEach}
	}
	return Key{value.Text(index), Count}
}

// Terraform doubles the sign of a template sequence in a quoted key.
var (
	escapeTemplates   = strings.NewReplacer("${", "$${", "%{", "%%{")
	unescapeTemplates = strings.NewReplacer("$${", "${", "%%{", "%{")
)

func (k Key) suffix() string {
	switch k.Kind {
	case Count:
		return "[" + k.Text + "]"
	case ForEach:
		quoted := strconv.Quote(k.Text)
		if strings.Contains(quoted, "{") {
			quoted = escapeTemplates.Replace(quoted)
		}
		return "[" + quoted + "]"
	}
	return ""
}

// A ModuleCall is one step of a module's address.
type ModuleCall struct {
	Name string
	Key  Key
}

var moduleStep = lazy.Regexp(`module\.([^.\[]+)(?:\[(?:(\d+)|("(?:[^"\\]|\\.)*"))\])?`)

// Calls returns the steps of the resource's module address, outermost first.
func (r *Resource) Calls() []ModuleCall {
	if r.Module == "" {
		return nil
	}
	if r.calls == nil {
		r.calls = parseModule(r.Module)
	}
	return r.calls
}

func parseModule(address string) []ModuleCall {
	var calls []ModuleCall
	for _, step := range moduleStep().FindAllStringSubmatch(address, -1) {
		call := ModuleCall{Name: step[1]}
		if step[2] != "" {
			call.Key = Key{step[2], Count}
		} else if text, err := strconv.Unquote(step[3]); err == nil {
			call.Key = Key{unescapeTemplates.Replace(text), ForEach}
		}
		calls = append(calls, call)
	}
	return calls
}

// compareAddresses orders addresses as text, except that web[2] precedes web[10].
func compareAddresses(a, b string) int {
	for {
		headA, restA, foundA := strings.Cut(a, "[")
		headB, restB, foundB := strings.Cut(b, "[")
		if headA != headB || !foundA || !foundB {
			return strings.Compare(a, b)
		}
		if order := cmp.Compare(leadingDigits(restA), leadingDigits(restB)); order != 0 {
			return order
		}
		a, b = restA, restB
	}
}

func leadingDigits(s string) int {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}
