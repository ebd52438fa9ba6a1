package inventory

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/cache"
	"github.com/tfinventory/tf-inventory/inventory/internal/terraform"
)

// Any variable might steer a backend, so all are part of the key but these.
var idleVariables = []string{
	"_=", "SHLVL=", "PWD=", "OLDPWD=", "ANSIBLE_",
	"TF_INVENTORY_CACHE=", "TF_INVENTORY_TIMEOUT=", "TF_INVENTORY_ON_ERROR=",
}

// cacheEntry returns the place of the inventory of these sources, or nil if it
// is not to be cached: caching is off, no read is slow, or a source is a stream.
func (c Config) cacheEntry(sources []*source) *cache.Entry {
	if c.Cache <= 0 {
		return nil
	}
	program, _ := os.Executable()
	key := []string{terraform.Stamp(program), fmt.Sprintf("%q %+v %v %v", c.Address, c.ruleOptions(), c.AlwaysTerraform, c.Trace)}
	if c.file != nil {
		key = append(key, c.file.Path, c.file.Digest)
	}
	slow := false
	for _, s := range sources {
		given := s.settings
		key = append(key, fmt.Sprintf("%q", [][]string{{given.Path, s.Name, s.Prefix, s.Workspace, given.Binary}, given.Outputs, given.From}), fmt.Sprint(given.vars))
		info, err := os.Stat(given.Path)
		switch {
		case s.kind == folderSource:
			key, slow = append(key, s.stack.Fingerprint()...), slow || !s.stack.Direct()
		case s.kind == fileSource && err == nil && info.Mode().IsRegular():
			key = append(key, terraform.Stamp(given.Path))
		default:
			return nil
		}
	}
	if !slow {
		return nil
	}
	environment := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc(idleVariables, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	slices.Sort(environment)
	return cache.For(append(key, environment...))
}

func (c Config) cached(entry *cache.Entry) *Inventory {
	if entry == nil {
		return nil
	}
	data, ok := entry.Get(c.Cache)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	inv := new(Inventory)
	if !ok || decoder.Decode(inv) != nil {
		return nil
	}
	return inv
}

// store caches inv, unless it is nil after a failure or holds a secret.
func store(entry *cache.Entry, inv *Inventory) {
	if entry == nil {
		return
	}
	if inv != nil && !inv.holdsSecret() {
		if data, err := json.Marshal(inv); err == nil {
			entry.Put(data)
			return
		}
	}
	entry.Drop()
}

func (inv *Inventory) holdsSecret() bool {
	in := func(vars Vars) bool { return slices.ContainsFunc(vars, Var.Secret) }
	return in(inv.Vars) ||
		slices.ContainsFunc(inv.Groups, func(g *Group) bool { return in(g.Vars) }) ||
		slices.ContainsFunc(inv.Hosts, func(h *Host) bool { return h.Sensitive || in(h.Vars) })
}
