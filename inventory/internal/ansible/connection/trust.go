package connection

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
)

// A Trust is how ssh decides whether a host's key is the right one, by its arguments and its own config files.
type Trust struct {
	// options are as `ssh -G` prints them, with names in lower case.
	options map[string]string
}

// Trust asks ssh, which connects nowhere for this.
func (s Settings) Trust(ctx context.Context) (Trust, error) {
	s.Program = "" // a stand-in for ssh may not know -G, and log in
	words := s.Command([]string{"-G"}, nil)
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if err != nil {
		return Trust{}, fmt.Errorf("cannot ask ssh -G: %w", err)
	}
	t := Trust{options: map[string]string{}}
	for line := range strings.Lines(string(output)) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		t.options[name] = text
	}
	if t.options["hostname"] == "" {
		return Trust{}, errors.New("cannot understand what ssh -G printed")
	}
	return t, nil
}

// Strict reports whether ssh refuses a host whose key it does not know.
func (t Trust) Strict() bool {
	return slices.Contains([]string{"true", "yes"}, t.options["stricthostkeychecking"])
}

// Forgets reports whether ssh has nowhere to store a key, and so takes each login for the first.
func (t Trust) Forgets() bool {
	first, _, _ := strings.Cut(t.options["userknownhostsfile"], " ")
	return first == os.DevNull || first == "none"
}

// CheckKeyStore fails if the host is to have a key for its machine, and ssh's own config files let it store none.
// If ssh cannot be asked, the login will say why.
func (s Settings) CheckKeyStore(ctx context.Context) error {
	if !strings.HasPrefix(s.Option("HostKeyAlias"), MachineAlias) || s.Option("UserKnownHostsFile") != "" {
		return nil
	}
	if trust, err := s.Trust(ctx); err == nil && trust.Forgets() {
		return diag.New("host_keys: per-machine cannot hold, since ssh's own config lets it store no key for this host").
			Try("Remove UserKnownHostsFile from ~/.ssh/config, or set host_keys: ssh.")
	}
	return nil
}

// StricterRule names what vouches for the host's key today, and that host_keys: per-machine would pass over.
// It returns "" if there is nothing.
func (t Trust) StricterRule(ctx context.Context) (string, error) {
	isSet := func(name string) bool { return !slices.Contains([]string{"", "none", "false", "no"}, t.options[name]) }
	switch {
	case t.Strict():
		return "StrictHostKeyChecking=yes", nil
	case isSet("knownhostscommand"):
		return "KnownHostsCommand", nil
	case isSet("verifyhostkeydns"):
		return "VerifyHostKeyDNS", nil
	}
	for _, file := range t.files() {
		for _, name := range t.names() {
			entries, err := knownAs(ctx, file, name)
			switch {
			case err != nil:
				return "", err
			case strings.Contains(entries, "@cert-authority"):
				return "the certificate authority in " + file, nil
			case entries != "":
				return "the key in " + file, nil
			}
		}
	}
	return "", nil
}

// names returns those under which ssh looks for the host's key.
func (t Trust) names() []string {
	host, port := t.options["hostname"], t.options["port"]
	switch alias := t.options["hostkeyalias"]; {
	case alias != "":
		return []string{alias}
	case port != "22":
		return []string{"[" + host + "]:" + port, host}
	}
	return []string{host}
}

// files returns the files of known hosts that exist. A play with paramiko reads the one in $HOME.
func (t Trust) files() []string {
	return existing(append(t.ownFiles(), paths.Home("~/.ssh/known_hosts")))
}

// ownFiles returns those that ssh reads. It prints their paths with no quotes, so any run of words may be one.
func (t Trust) ownFiles() []string {
	var candidates []string
	words := strings.Split(t.options["userknownhostsfile"]+" "+t.options["globalknownhostsfile"], " ")
	for first := range words {
		for last := first; last < len(words); last++ {
			candidates = append(candidates, paths.Home(strings.Join(words[first:last+1], " ")))
		}
	}
	return existing(candidates)
}

func existing(candidates []string) []string {
	slices.Sort(candidates)
	return slices.DeleteFunc(slices.Compact(candidates), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular()
	})
}

// knownAs returns the lines of a file that match a name, be they hashed or patterns.
func knownAs(ctx context.Context, file, name string) (string, error) {
	const notFound = 1
	output, err := exec.CommandContext(ctx, "ssh-keygen", "-F", name, "-f", file).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); err == nil || ok && exit.ExitCode() == notFound {
		return string(output), nil
	}
	return "", fmt.Errorf("cannot ask ssh-keygen about %s: %w", file, err)
}
