package cli

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

// checkStrayValue refuses what a space has cut from a backend's argument, as in "--backend-config password= x".
// Any later message would quote it as a path, a command or a flag, and it may be a secret.
func checkStrayValue(args []string) error {
	hasOperand := slices.ContainsFunc(args, func(word string) bool {
		c := findCommand(word)
		return c != nil && c.operand != ""
	})
	for i := range args {
		flag, item, rest := itemAt(args[i:])
		if flag == "" || len(rest) == 0 || paths.Exists(item) || standsAlone(rest[0]) {
			continue
		}
		name, text, _ := strings.Cut(item, "=")
		if !hasOperand || text == "" && (name == item || folder.SecretArgument(name)) {
			return diag.New("the word after an item of %s is no flag, command or source", flag).
				Try("Write KEY=VALUE as one word, in quotes if it has spaces, or correct the path. " +
					"The word is not shown, as it may be a secret.")
		}
	}
	return nil
}

// itemAt returns the flag with which args start, if that takes KEY=VALUE, with its item and the words after that.
func itemAt(args []string) (flag, item string, rest []string) {
	flag, item, joined := strings.Cut(args[0], "=")
	switch {
	case flag != "--"+settings.BackendConfig.Flag && flag != "--"+settings.LiveConfig.Flag:
		return "", "", nil
	case joined || len(args) == 1:
		return flag, item, args[1:]
	}
	return flag, args[1], args[2:]
}

// standsAlone reports whether a word is a flag, a command or a source in its own right.
func standsAlone(word string) bool {
	if strings.HasPrefix(word, "--") || word == "-h" || findCommand(word) != nil {
		return true
	}
	return slices.ContainsFunc(settings.Source.Split(word), func(location string) bool {
		return looksLikeSource(location) || paths.Exists(location) || glob.Is(location) && strings.Contains(location, "/")
	})
}
