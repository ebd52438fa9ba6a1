package settings

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
)

// The choices of [HostKeys].
const (
	HostKeysOfSSH      = "ssh"
	HostKeysPerMachine = "per-machine"
)

// A PrivateKey is the value of [Key]. At most one field is set.
type PrivateKey struct {
	File     string // an absolute path
	Output   string
	Resource string // the address of a [KeyType]
}

// KeyType is the type of resource that makes a key.
const KeyType = "tls_private_key"

// InState reports whether the key is to be taken from a state.
func (k PrivateKey) InState() bool { return k.Output != "" || k.Resource != "" }

var privateKey = Type[PrivateKey]{
	Form{IsPath: func(item string) bool { return !namesKeyInState().MatchString(item) }},
	func(_ PrivateKey, text string) (PrivateKey, error) { return parseKey(text) },
}

// It also takes in outputs.NAME, which is how an expression spells it and so a likely slip.
var namesKeyInState = sync.OnceValue(func() *regexp.Regexp {
	const name, index = `[\pL\pN_-]+`, `(\[.+\])?`
	return regexp.MustCompile(`^(outputs?\.` + name + `|(module\.` + name + index + `\.)*` + KeyType + `\.` + name + index + `(\.\w+)?)$`)
})

func parseKey(text string) (PrivateKey, error) {
	if strings.Contains(text, "PRIVATE KEY") {
		return PrivateKey{}, diag.New("this is the key itself").Try("Save it in a file that only you can read, and name the file.")
	}
	if !namesKeyInState().MatchString(text) {
		return keyFile(text)
	}
	switch kind, name, _ := strings.Cut(text, "."); kind {
	case "output":
		return PrivateKey{Output: name}, nil
	case "outputs":
		return PrivateKey{}, diag.New("%s names no key", diag.Quote(text)).Try("Write output.%s, or ./%s for a file.", name, text)
	}
	// Naming the attribute is harmless: both hold the same key.
	return PrivateKey{Resource: strings.TrimSuffix(strings.TrimSuffix(text, ".private_key_pem"), ".private_key_openssh")}, nil
}

func keyFile(path string) (PrivateKey, error) {
	if rest, ok := strings.CutPrefix(path, "~/"); ok { // as after --key=, no shell has expanded it
		if home, err := os.UserHomeDir(); err == nil {
			path = filepath.Join(home, rest)
		}
	}
	absolute, err := filepath.Abs(path)
	return PrivateKey{File: absolute}, err
}
