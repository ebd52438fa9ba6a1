package settings

import (
	"net"
	"strings"
	"unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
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
var namesKeyInState = lazy.Regexp(`^(` + keyOutput + `|` + keyResource + `)$`)

const (
	anyName, anyIndex = `[\pL\pN_-]+`, `(\[.+\])?`

	keyOutput   = `outputs?\.` + anyName
	keyResource = `(module\.` + anyName + anyIndex + `\.)*` + KeyType + `\.` + anyName + anyIndex + `(\.\w+)?`
)

func parseKey(text string) (PrivateKey, error) {
	if strings.Contains(text, "PRIVATE KEY") {
		return PrivateKey{}, diag.New("this is the key itself").
			Try("Save it in a file that only you can read, and name the file.")
	}
	if !namesKeyInState().MatchString(text) {
		return PrivateKey{File: paths.Absolute(text)}, nil
	}
	switch kind, name, _ := strings.Cut(text, "."); kind {
	case "output":
		return PrivateKey{Output: name}, nil
	case "outputs":
		return PrivateKey{}, diag.New("%s names no key", diag.Quote(text)).
			Try("Write output.%s, or ./%s for a file.", name, text)
	}
	// Naming the attribute is harmless: both hold the same key.
	text = strings.TrimSuffix(text, ".private_key_pem")
	return PrivateKey{Resource: strings.TrimSuffix(text, ".private_key_openssh")}, nil
}

// A JumpHost is the value of [Jump]. The zero JumpHost, which is written "none", is no jump host.
type JumpHost struct {
	Text string // as it was written
	User string
	Host string
	Port int
}

// None reports whether hosts are reached directly.
func (j JumpHost) None() bool { return j.Text == "" }

// Names returns the names of the hosts that j could mean to a source with a prefix, best first.
func (j JumpHost) Names(prefix string) []string {
	if j.None() {
		return nil
	}
	return []string{prefix + j.Text, j.Text, prefix + j.Host, j.Host}
}

func parseJump(text string) (JumpHost, error) {
	if text == "none" {
		return JumpHost{}, nil
	}
	if strings.Contains(text, ",") {
		return JumpHost{}, diag.New("%s is a list, and there is one jump host", diag.Quote(text)).
			Try("Name the last of them, and give it a ProxyJump in ~/.ssh/config.")
	}
	j := JumpHost{Text: text, Host: text}
	at := strings.LastIndex(text, "@")
	if at >= 0 {
		j.User, j.Host = text[:at], text[at+1:]
	}
	if host, digits, err := net.SplitHostPort(j.Host); err == nil {
		if port, ok := address.ParsePort(digits); ok {
			j.Host, j.Port = host, port
		}
	}
	odd := func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }
	incomplete := j.Host == "" || at == 0
	if incomplete || strings.ContainsFunc(text, odd) || strings.HasPrefix(text, "-") || strings.Contains(j.User, ":") {
		// It is not quoted, since it may hold a password.
		return JumpHost{}, diag.New("this is not a jump host").Try("Give a host's name, [USER@]HOST[:PORT] or none.")
	}
	return j, nil
}
