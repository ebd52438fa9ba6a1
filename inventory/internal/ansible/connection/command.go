package connection

import (
	"cmp"
	"errors"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// Command returns the words that log in as Ansible would, without Key: see [Settings.WithKeyFile].
// The options in first beat the host's own, and those in last yield to them.
func (s Settings) Command(first, last []string) []string {
	words := slices.Concat([]string{cmp.Or(s.Program, "ssh")}, first)
	if s.Port != 0 {
		words = append(words, "-p", strconv.Itoa(s.Port))
	}
	if s.User != "" {
		words = append(words, "-l", s.User)
	}
	if s.KeyFile != "" {
		// With -i, ssh would look for the file before it expands %%.
		words = append(words, "-o", "IdentityFile="+Word(expandHome(s.Identity(), NoTokens)))
	}
	return slices.Concat(words, s.Args, last, []string{"--", s.Address})
}

// CannotStart words the error from starting the [Settings.Command].
func (s Settings) CannotStart(err error) error {
	if s.Program == "" && errors.Is(err, exec.ErrNotFound) {
		return diag.New("there is no ssh on PATH to log in with").Try("Install OpenSSH's client.")
	}
	return diag.New("cannot start ssh: %v", errors.Unwrap(err)).Try("Check PATH and ansible_ssh_executable.")
}

// ProxyCommand returns a command that reaches another host through this one, for
// ssh or else for a library. Unlike ProxyJump, it can give this host a key and options.
// The options in first beat the host's own.
func (s Settings) ProxyCommand(library bool, first ...string) string {
	words := s.Command(first, nil)
	return ProxyWords(words[:1], library) + " -W '[%h]:%p' " + ProxyWords(words[1:], library)
}

// ProxyWords spells plain words as part of a ProxyCommand, for ssh or else for a library.
func ProxyWords(words []string, library bool) string {
	spelled := make([]string, len(words))
	for i, word := range words {
		if library { // it knows no %%, but reads quotes
			spelled[i] = strings.ReplaceAll(shellWord(word), "%", "%''")
		} else {
			spelled[i] = NoTokens(shellWord(word))
		}
	}
	return strings.Join(spelled, " ")
}
