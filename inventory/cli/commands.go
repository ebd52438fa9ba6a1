package cli

import (
	"context"
	"slices"
)

// A command is one job of the program.
type command struct {
	name     string
	operand  string // as usage shows it: NAME, or [NAME] if it may be left out
	choices  []string
	summary  string
	examples string
	about    string
	flags    []flag
	run      func(context.Context, *invocation) error

	needsNoSettings bool
}

// A flag is an option of the command line.
type flag struct {
	name    string
	arg     string // "" for a switch
	help    string
	choices []string
	list    bool // it may be repeated, and may hold a comma-separated list
}

func formatFlag(extra ...string) flag {
	return flag{name: "format", arg: "FORMAT", help: "form of the report", choices: append([]string{"text", "json"}, extra...)}
}

var limitFlag = flag{name: "limit", arg: "PATTERN", help: "only these hosts, groups or globs; ! excludes", list: true}

// commands lists the named commands in the order of the help.
func commands() []*command {
	return []*command{
		checkCommand(), explainCommand(), initCommand(), exportCommand(), waitCommand(),
		guardCommand(), snapshotCommand(), diffCommand(), completionCommand(), helpCommand(),
	}
}

func commandNames() []string {
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	return names
}

func findCommand(name string) *command {
	all := commands()
	if i := slices.IndexFunc(all, func(c *command) bool { return c.name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// allFlags returns the command's own flags, then the settings.
func (c *command) allFlags() []flag {
	flags := slices.Clone(c.flags)
	if !c.needsNoSettings {
		for _, s := range settings() {
			flags = append(flags, s.flag)
		}
	}
	return flags
}
