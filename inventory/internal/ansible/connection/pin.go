package connection

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// PinnedAlias starts each HostKeyAlias whose keys are in ssh's arguments, and in no file.
const PinnedAlias = MachineAlias + "recorded-"

// PinArgs returns the arguments with which ssh accepts some host keys, and no other. Each key is "TYPE BASE64",
// and the caller has checked that it is no more than that. They name no file, and so hold on any machine.
func PinArgs(name string, keys []string) []string {
	alias := PinnedAlias + name
	var lines strings.Builder
	for _, key := range keys {
		lines.WriteString(alias + " " + key + `\n`)
	}
	var args []string
	for _, option := range []string{
		"StrictHostKeyChecking=yes", "HostKeyAlias=" + alias,
		`KnownHostsCommand=/usr/bin/env printf "` + lines.String() + `"`, // ssh wants an absolute path
		// ssh accepts a key that any of its sources has.
		"UserKnownHostsFile=" + os.DevNull, "GlobalKnownHostsFile=" + os.DevNull, "VerifyHostKeyDNS=no",
	} {
		args = append(args, "-o", option)
	}
	return args
}

// CheckPins fails if the ssh on PATH is too old for [PinArgs].
func CheckPins(ctx context.Context) error {
	_, err := Settings{Address: "unused", Args: []string{"-F", os.DevNull, "-o", "KnownHostsCommand=none"}}.Trust(ctx)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return TooOldForPins(string(exit.Stderr))
	}
	return nil
}

// TooOldForPins returns an error if the output of ssh says that it does not know [PinArgs].
func TooOldForPins(output string) error {
	if !strings.Contains(strings.ToLower(output), "bad configuration option: knownhostscommand") {
		return nil
	}
	return diag.New("this ssh cannot check a host key against the snapshot").Try("Install OpenSSH 8.5 or later.")
}

// StoredKey returns the key that ssh accepted for a name, and stored, as "TYPE BASE64". It is "" if there is none.
// After that key, ssh may store the machine's keys of other types.
func (s Settings) StoredKey(ctx context.Context, name string) (string, error) {
	trust, err := s.Trust(ctx)
	if err != nil {
		return "", err
	}
	var first string
	byType := map[string]string{}
	for _, file := range trust.ownFiles() {
		entries, err := knownAs(ctx, file, name)
		if err != nil {
			return "", err
		}
		for line := range strings.Lines(entries) {
			fields := strings.Fields(line) // the names, the type and the key
			if len(fields) < 3 || slices.Contains([]byte("#@"), line[0]) {
				continue
			}
			keyType, key := fields[1], fields[1]+" "+fields[2]
			if other, has := byType[keyType]; has && other != key {
				return "", diag.New("ssh would accept either of two keys").Try("Remove them with: ssh-keygen -R %s", name)
			}
			byType[keyType] = key
			first = cmp.Or(first, key)
		}
	}
	return first, nil
}
