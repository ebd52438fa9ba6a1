package login

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

const publicKeyAttribute = "public_key_openssh"

// RequireCandidates adds to need what [KeyCandidates] reads.
func RequireCandidates(need *state.Need) {
	need.Keep(settings.KeyType, keyAttributes...)
	need.Keep(settings.KeyType, publicKeyAttribute)
	need.LongTexts = true
}

// KeyCandidates returns values for the key setting: the keys whose public half st registers
// for logins, and those of which it does not tell. A server's host key is in neither list.
func KeyCandidates(st *state.State) (registered, others []string) {
	ring := keyRingOf(st)
	if len(ring.names) == 0 {
		return nil, nil
	}
	for _, inst := range st.Instances {
		if inst.Deposed {
			continue
		}
		eachText("", inst.Attrs, func(attribute, text string) {
			ring.findIn(unpacked(text), useOfAttribute(inst.Type, attribute))
		})
	}
	for _, name := range ring.names {
		switch ring.uses[name] {
		case forLogins:
			registered = append(registered, name)
		case unknownUse:
			others = append(others, name)
		}
	}
	return registered, others
}

// A keyUse is what a key is for. Of two, the greater counts.
type keyUse int

const (
	unknownUse keyUse = iota
	forLogins
	asHostKey
)

var (
	saysAuthorized = lazy.Regexp(`(?i)authorized.?keys`)
	saysKnownHosts = lazy.Regexp(`(?i)known.?hosts`)
	// The last choice is how cloud-init's ssh_keys names them.
	saysHostKey = lazy.Regexp(`(?i)ssh_host_|host_?(private_|public_)?key("|s?$)|\b(rsa|ecdsa|ed25519)_(private|public)"?:`)
	// These only compute or store a key, or let it into a repository.
	givesNoLogin = lazy.Regexp(`^(tls|null|terraform)_|^git|secret|deploy_key`)
)

// useOfAttribute says what a key is for if an attribute holds it, such as a key pair's public_key.
func useOfAttribute(resourceType, attribute string) keyUse {
	if strings.Contains(strings.ToLower(attribute), "key") && !givesNoLogin().MatchString(resourceType) {
		return useAfter(attribute, forLogins)
	}
	return useAfter(attribute, unknownUse)
}

// useAfter says what the keys are for that stand in a line or below it, where those above it had some use.
func useAfter(line string, above keyUse) keyUse {
	switch {
	case saysHostKey().MatchString(line):
		return asHostKey
	case saysKnownHosts().MatchString(line):
		return unknownUse
	case saysAuthorized().MatchString(line):
		return forLogins
	}
	return above
}

// A keyRing has the keys of a state, by their names for the key setting.
type keyRing struct {
	names []string
	// public and private lead from a word of base64 in that half of a key to its name.
	public, private map[string]string
	uses            map[string]keyUse
}

func keyRingOf(st *state.State) *keyRing {
	ring := &keyRing{public: map[string]string{}, private: map[string]string{}, uses: map[string]keyUse{}}
	keys := KeysIn(st)
	for _, inst := range st.Instances {
		if inst.Live() && keys.text(inst.Address) != "" {
			forms := []string{keys.text(inst.Address), revealed(inst.Attrs["private_key_pem"])}
			ring.add(inst.Address, revealed(inst.Attrs[publicKeyAttribute]), forms...)
		}
	}
	for _, output := range value.Keys(st.Outputs) {
		if name := "output." + output; keys.text(name) != "" {
			ring.add(name, "", keys.text(name))
		}
	}
	return ring
}

// add passes over a key that the ring has, as when an output repeats a resource's.
func (r *keyRing) add(name, public string, privateForms ...string) {
	if signer, err := ssh.ParsePrivateKey([]byte(privateForms[0])); err == nil {
		public = string(ssh.MarshalAuthorizedKey(signer.PublicKey()))
	}
	if fields := strings.Fields(public); len(fields) > 1 {
		word := strings.TrimRight(fields[1], "=")
		if r.public[word] != "" {
			return
		}
		r.public[word] = name
	}
	r.names = append(r.names, name)
	for _, form := range privateForms {
		// The first lines are alike in all keys of a type, and the last may be short.
		long := slices.DeleteFunc(base64Words(form), func(word string) bool { return len(word) < shortestWord })
		if len(long) > 0 {
			r.private[long[len(long)-1]] = name
		}
	}
}

// findIn notes the uses of the keys in a text, which may be a whole script or cloud-init document.
func (r *keyRing) findIn(text string, use keyUse) {
	if !slices.ContainsFunc(base64Words(text), func(word string) bool { return r.public[word] != "" || r.private[word] != "" }) {
		return
	}
	found, handedOver := map[string]keyUse{}, map[string]bool{}
	for line := range strings.Lines(text) {
		use = useAfter(line, use)
		for _, word := range base64Words(line) {
			if name := r.public[word]; name != "" {
				found[name] = max(found[name], use)
			}
			if name := r.private[word]; name != "" {
				found[name], handedOver[name] = max(found[name], use), true
			}
		}
	}
	for name, use := range found {
		// Whatever gets both halves may take them for its host key, in words that we do not know.
		if use == asHostKey || !handedOver[name] {
			r.uses[name] = max(r.uses[name], use)
		}
	}
}

// shortestWord is the length of a full line in a key's file.
const shortestWord = 64

// base64Words leaves out the padding. A line break that JSON has escaped ends a word too.
func base64Words(text string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(text, `\n`, " "), func(r rune) bool {
		return !strings.ContainsRune("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", r)
	})
}

// unpacked undoes the base64 and gzip in which providers take user data.
func unpacked(text string) string {
	const maxSize = 1 << 20
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil || strings.HasPrefix(text, "AAAA") { // a public key by itself
		return text
	}
	if unzipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		data, _ = io.ReadAll(io.LimitReader(unzipped, maxSize))
	}
	return string(data)
}

// eachText visits each string in v that is long enough to hold a key, with the path of its attribute.
func eachText(path string, v any, visit func(path, text string)) {
	switch v := v.(type) {
	case value.Secret:
		eachText(path, v.Value, visit)
	case []any:
		for _, item := range v {
			eachText(path, item, visit)
		}
	case map[string]any:
		for name, field := range v {
			eachText(path+"."+name, field, visit)
		}
	case string:
		if len(v) >= state.LongText {
			visit(path, v)
		}
	}
}

func revealed(v any) string {
	plain, _ := value.Reveal(v)
	return value.Text(plain)
}
