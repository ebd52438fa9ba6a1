package wait

import (
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A refusal is why ssh did not accept the key of a host, or of its jump host.
type refusal int

const (
	noRefusal refusal = iota
	unknownKey
	changedKey
)

func refusalIn(output string) refusal {
	// With checking off, ssh goes on past a changed key, but will not jump from there.
	refused := strings.Contains(output, "Host key verification failed")
	crippled := strings.Contains(output, "forwarding disabled due to host key check failure")
	switch {
	case !refused && !crippled:
		return noRefusal
	case strings.Contains(output, "HOST IDENTIFICATION HAS CHANGED"):
		return changedKey
	}
	return unknownKey
}

func (r refusal) explain(t Target, output string) error {
	whose := "its host key"
	jumps := t.Route.Kind == model.Jump || t.Route.Kind == model.OwnProxy
	if jumps {
		whose = "its host key, or that of its jump host,"
	}
	if r == unknownKey {
		return diag.New("%s is not known", whose).
			Try("Accept it in a first login with `tf-inventory ssh`, or set host_keys: per-machine.")
	}
	forget := "remove the old one with ssh-keygen -R"
	file := regexp.MustCompile(`Offending \S+ key in (.+):\d+`).FindStringSubmatch(output)
	name := regexp.MustCompile(`[Hh]ost key for (\S+) has changed`).FindStringSubmatch(output)
	if file != nil && name != nil && !t.Sensitive {
		forget = "run: " + shellquote.Join("ssh-keygen", "-f", file[1], "-R", name[1])
	}
	owner := "JUMP_HOST"
	if name != nil {
		whose = "the host key of its jump host"
		if !jumps || storesKeyAs(t, name[1]) {
			whose, owner = "its host key", t.Name
		}
	}
	if name != nil && strings.HasPrefix(name[1], connection.PinnedAlias) {
		return diag.New("%s is not the one in the snapshot", whose).
			Try("The state shows no replacement, so this may be another machine.\n"+
				"If the key was changed on purpose, run: %s", shellquote.Join("tf-inventory", "snapshot", "--forget", "--limit", owner))
	}
	changed := diag.New("%s has changed", whose)
	if name != nil && strings.HasPrefix(name[1], connection.MachineAlias) {
		return changed.Try("The state shows no replacement, so this may be another machine.\n"+
			"If you know why, %s", forget)
	}
	return changed.Try("If the machine was replaced, %s\nWith host_keys: per-machine, "+
		"a replacement that the state shows needs no such step.", forget)
}

// storesKeyAs reports whether a name in known_hosts is the target's.
func storesKeyAs(t Target, name string) bool {
	if alias := t.Option("HostKeyAlias"); alias != "" {
		return strings.EqualFold(name, alias)
	}
	withoutPort, _, _ := strings.Cut(strings.TrimPrefix(name, "["), "]")
	return strings.EqualFold(withoutPort, t.HostName())
}
