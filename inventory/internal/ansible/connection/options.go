package connection

import (
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// An Option is an ssh option. A flag that stands for none has its own name, such as "-L".
type Option struct {
	Name  string
	Value string // as ssh_config spells it, with any quotes
}

// MachineAlias starts each HostKeyAlias that stands for a machine.
const MachineAlias = "tf-"

// IdleOption does nothing: it takes a name off the list of variables to send.
const IdleOption = "SendEnv=-tf"

// flagsWithValue are those of ssh's flags that take one.
const flagsWithValue = "BDEFIJLOPQRSWbceilmopw"

// optionOf returns the option that a flag stands for.
func optionOf(flag byte, text string) Option {
	switch flag {
	case 'o':
		text = strings.TrimSpace(text)
		end := strings.IndexAny(text+"=", "= \t")
		return Option{text[:end], strings.TrimLeft(text[end:], "= \t")}
	case 'J':
		return Option{"ProxyJump", text}
	case 'i':
		return Option{"IdentityFile", Word(text)}
	case 'p':
		return Option{"Port", Word(text)}
	case 'l':
		return Option{"User", Word(text)}
	case 'b':
		return Option{"BindAddress", Word(text)}
	case 'B':
		return Option{"BindInterface", Word(text)}
	case 'c':
		return Option{"Ciphers", Word(text)}
	case 'm':
		return Option{"MACs", Word(text)}
	case 'S':
		return Option{"ControlPath", Word(text)}
	case '4':
		return Option{"AddressFamily", "inet"}
	case '6':
		return Option{"AddressFamily", "inet6"}
	case 'A':
		return Option{"ForwardAgent", "yes"}
	}
	return Option{"-" + string(rune(flag)), Word(text)}
}

// Options returns the options that Args set, in order. For ssh the first of a name wins.
func (s Settings) Options() []Option {
	var options []Option
	for i := 0; i < len(s.Args); i++ {
		flags, isFlag := strings.CutPrefix(s.Args[i], "-")
		for isFlag && flags != "" {
			flag, text := flags[0], ""
			flags = flags[1:]
			if strings.IndexByte(flagsWithValue, flag) >= 0 {
				text, flags = flags, ""
				if text == "" && i+1 < len(s.Args) {
					i++
					text = s.Args[i]
				}
			}
			options = append(options, optionOf(flag, text))
		}
	}
	return options
}

// Is reports whether the option has a name. A flag's case matters, and an option's does not.
func (o Option) Is(name string) bool {
	return o.Name == name || name[0] != '-' && strings.EqualFold(o.Name, name)
}

// Text returns the value without the quotes around it.
func (o Option) Text() string {
	inside, opens := strings.CutPrefix(o.Value, `"`)
	inside, closes := strings.CutSuffix(inside, `"`)
	if opens && closes {
		return unescape(inside)
	}
	return o.Value
}

// Option returns the text of an ssh option, or "".
func (s Settings) Option(name string) string {
	for _, o := range s.Options() {
		if o.Is(name) {
			return o.Text()
		}
	}
	return ""
}

// Proxy returns the first ProxyJump or ProxyCommand, which is the one that ssh
// obeys. It is "none" if that forbids any, and "" if there is no such option.
func (s Settings) Proxy() string {
	for _, o := range s.Options() {
		if o.Is("ProxyJump") || o.Is("ProxyCommand") {
			return o.Value
		}
	}
	return ""
}

// Direct reports whether ssh does no more to reach the host than connect to its [Settings.Endpoint].
func (s Settings) Direct() bool {
	return s.Route.Kind == model.Direct && s.Option("-F") == "" && s.Program == ""
}
