package settings

import "strings"

// Patterns is the type of a flag that takes Ansible's host patterns. It can be repeated.
// Each is kept whole, since a comma changes what the pattern's colons mean.
var Patterns = List(Type[string]{Form{Split: wholeUnlessBlank}, asIs})

// Paths is the type of a flag that can be repeated, and whose commas are part of a path.
var Paths = List(Type[string]{Form{Split: wholeUnlessBlank, IsPath: Path.IsPath}, asIs})

func wholeUnlessBlank(typed string) []string {
	if strings.Trim(typed, ", \t\r\n") == "" {
		return nil
	}
	return []string{typed}
}
