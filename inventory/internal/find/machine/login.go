package machine

import (
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

// A login is where the state records the user that the machine was made with.
type login struct {
	at paths
	// inKey is set if the text is a list of keys, each written "user:key".
	inKey bool
	// unless are the settings under which the machine ignores that user.
	unless []test
}

func loginAt(ps ...path) login { return login{at: ps} }

// userName is narrower than what systems allow: the name ends up on ssh's command line.
var userName = lazy.Regexp(`^\w[\w.-]{0,63}$`)

// of returns the user of m, or "" if there is none or it is not a plain name.
func (l login) of(m *Machine, companions *index) string {
	user := l.at.first(m.Attrs)
	if l.inKey {
		before, _, found := strings.Cut(strings.TrimSpace(user), ":")
		if !found {
			return ""
		}
		user = before
	}
	if user == "" || !userName().MatchString(user) || anyHolds(l.unless, m.Instance, companions) {
		return ""
	}
	return user
}
