package caller

import (
	"path/filepath"
	"regexp"
	"strings"
)

// isAnsible reports whether a command line runs one of Ansible's programs.
func isAnsible(args []string) bool {
	const (
		interpreter = `(?i)^(platform-)?(python|pypy)`
		program     = `(^|/)\.?ansible(-(playbook|inventory|console|pull))?(-?[\d.]+|-wrapped_*)?/?$`
		source      = `(^|/)ansible/(__main__|cli/\w+)\.py$`
		module      = `^ansible(\.__main__|\.cli\.\w+)?$`
		code        = `\bansible\.cli\b`
	)
	switch {
	case len(args) == 0:
		return false
	case !matches(interpreter, filepath.Base(args[0])):
		return matches(program, args[0])
	}
	option, target := pythonTarget(args[1:])
	switch option {
	case "m":
		return matches(module, target)
	case "c":
		return matches(code, target)
	}
	return matches(program, target) || matches(source, target)
}

// matches compiles its pattern on the spot, since only a failing run gets here.
func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }

// pythonTarget returns what Python's arguments tell it to run: a module after
// the option "m", code after "c", or else a file.
func pythonTarget(args []string) (option, target string) {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		word := args[0]
		args = args[1:]
		if word == "--check-hash-based-pycs" && len(args) > 0 {
			args = args[1:]
		}
		// Letters can be joined, and the first that takes a value has the rest of the word, or the next.
		i := strings.IndexAny(word, "cmWX")
		if i < 0 || strings.HasPrefix(word, "--") {
			continue
		}
		option, value := word[i:i+1], word[i+1:]
		if value == "" && len(args) > 0 {
			value, args = args[0], args[1:]
		}
		if option == "c" || option == "m" {
			return option, value
		}
	}
	if len(args) == 0 {
		return "", ""
	}
	return "", args[0]
}
