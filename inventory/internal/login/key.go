package login

import (
	"cmp"
	"encoding/pem"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

var ownKey = note{
	Where: "key",
	What:  "the setting does not apply to %s, whose own variables name a key",
	Fix:   "To use it, remove ansible_ssh_private_key_file or what stands for it.",
}

// keyAttributes are those of a tls_private_key, best first. Old providers have
// only the second, and old versions of ssh cannot read an Ed25519 key from it.
var keyAttributes = []string{"private_key_openssh", "private_key_pem"}

// Keys are the places in a state that the key setting could name, by its name for them.
// Each holds a private key, or else "".
type Keys map[string]value.Secret

// KeysIn returns the outputs of st, and those of its resources that make a key.
func KeysIn(st *state.State) Keys {
	keys := Keys{}
	for name, out := range st.Outputs {
		keys["output."+name] = privateKey(out.Value)
	}
	for _, inst := range st.Instances {
		if inst.Type == settings.KeyType && inst.Live() {
			keys[inst.Address] = privateKey(inst.Attrs[keyAttributes[0]], inst.Attrs[keyAttributes[1]])
		}
	}
	return keys
}

// privateKey returns the first of some values that is one.
func privateKey(values ...any) value.Secret {
	for _, v := range values {
		plain, _ := value.Reveal(v)
		text := strings.TrimSpace(value.Text(plain))
		if block, _ := pem.Decode([]byte(text)); block != nil && strings.HasSuffix(block.Type, "PRIVATE KEY") {
			return value.Secret{Value: text}
		}
	}
	return value.Secret{Value: ""}
}

func (k Keys) text(name string) string { return value.Text(k[name].Value) }

// keyFor returns the path of the key that the setting gives h, or "".
func (p *planner) keyFor(h *model.Host, own connection.Settings) string {
	switch {
	case !p.stacks[h.Source].Settings.Has(settings.Key.Row):
		return ""
	case own.HasKey:
		p.note(ownKey, h.Name)
		return ""
	}
	return p.keyPath(h.Source)
}

// keyPath returns the path of the key that is set for a source, or "".
func (p *planner) keyPath(source int) string {
	path, known := p.keyPaths[source]
	if known {
		return path
	}
	key := settings.Key.In(p.stacks[source].Settings)
	path = key.File
	if key.InState() {
		path = p.keyFromState(source, cmp.Or(key.Resource, "output."+key.Output))
	}
	// ssh has no way to take these as text.
	if strings.Contains(path, "${") || strings.ContainsFunc(path, unicode.IsControl) {
		p.fail(diag.New("ssh cannot open %s, a path that holds ${ or a control character", diag.Quote(path)).At("key").
			Try("Move the file. One from the state goes where XDG_STATE_HOME says."))
	}
	p.keyPaths[source] = path
	return path
}

// keyFromState takes a source's own key. If it has none, those of the other sources must agree.
func (p *planner) keyFromState(source int, name string) string {
	if _, own := p.stacks[source].Keys[name]; own {
		return p.ownKeyFromState(source, name)
	}
	holder := -1
	for i, s := range p.stacks {
		_, has := s.Keys[name]
		switch {
		case has && holder < 0:
			holder = i
		case has && s.Keys.text(name) != p.stacks[holder].Keys.text(name):
			p.fail(diag.New("%s has no %s, and the other sources differ on it", p.inv.Sources[source].Label, name).
				At("key").Try("Give that source a `key` of its own."))
			return ""
		}
	}
	if holder < 0 {
		p.fail(p.noSuchKey(name))
		return ""
	}
	return p.ownKeyFromState(holder, name)
}

func (p *planner) ownKeyFromState(source int, name string) string {
	text := p.stacks[source].Keys.text(name)
	if text == "" {
		p.fail(diag.New("%s holds no private key", name).At(p.inv.Sources[source].Label).At("key").
			Try("It must be the key's text. If it is a file's path, `compose` ansible_ssh_private_key_file from it."))
		return ""
	}
	return p.store(source, name, text)
}

func (p *planner) noSuchKey(name string) diag.Problem {
	choices := map[string]bool{}
	for _, s := range p.stacks {
		for other := range s.Keys {
			if s.Keys.text(other) != "" {
				choices[other] = true
			}
		}
	}
	problem := diag.New("there is no %s in what was read", diag.Clip(name, 200)).At("key")
	if len(choices) == 0 {
		return problem.Try("Run `terraform apply` if it is new. Saved outputs hold no resources, so name an output there. "+
			"%s holds neither, so set %s to the key's file.", settings.ValueVariable, settings.Key.Variable())
	}
	return problem.Try("%s", diag.Choose(name, value.Keys(choices)))
}

// store returns the path that a key is to have. It stays the same when the key is
// renewed, so that the new one takes the place of the old.
func (p *planner) store(source int, name, text string) string {
	reading := p.inv.Sources[source]
	identity := []string{reading.Location, reading.Workspace, reading.Lineage, name}
	if p.stacks[source].ReadOnce {
		identity = append(identity, text)
	}
	file, err := newKeyFile(digest(identity...), text)
	if err != nil {
		p.fail(diag.From(err)[0].At("key"))
		return ""
	}
	p.files = append(p.files, file)
	return file.Path
}
