package cli

import (
	"context"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
)

// A command is one job of the program.
type command struct {
	name     string
	operand  string // as usage shows it: NAME, [NAME] if it may be left out, or NAME... if there may be several
	trailer  string // as usage shows it, if the words after -- are not ours
	choices  []string
	summary  string
	examples string
	about    string
	flags    []*settings.Row
	formats  []string // the choices of --format that it has, if it takes that flag
	run      func(context.Context, *invocation) error

	needsNoSettings bool
	writesConfig    bool // and so reads none
}

// commands lists the named commands in the order of the help. Dispatch, help and completion all go by it.
func commands() []*command {
	all := []*command{
		checkCommand(), explainCommand(), initCommand(), exportCommand(), waitCommand(), sshCommand(),
		guardCommand(), configureCommand(), snapshotCommand(), diffCommand(), completionCommand(),
	}
	return append(all, helpCommand(names(all)))
}

// The flags that several commands have.
var (
	limit = settings.Flag(settings.Patterns, settings.Row{
		Flag: "limit", Arg: "PATTERN", Help: "only these hosts, as with Ansible's --limit",
	})
	format = settings.Flag(settings.Choice(asText, asJSON, asMarkdown, asLimit), settings.Row{
		Flag: "format", Arg: "FORMAT", Help: "form of the report",
	})
)

// The choices of --format.
const (
	asText     = "text"
	asJSON     = "json"
	asMarkdown = "markdown"
	asLimit    = "limit"
)

func names(commands []*command) []string {
	var names []string
	for _, c := range commands {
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

func (c *command) ownFlags() []*settings.Row {
	if c.formats == nil {
		return c.flags
	}
	return append(slices.Clip(c.flags), format.Row)
}

func (c *command) allFlags() []*settings.Row {
	if c.needsNoSettings {
		return c.ownFlags()
	}
	return slices.Concat(c.ownFlags(), settings.Table())
}

// everyFlag returns the flags of all commands, each once.
func everyFlag() []*settings.Row {
	var rows []*settings.Row
	for _, c := range append(commands(), listCommand()) {
		for _, row := range c.ownFlags() {
			if !slices.Contains(rows, row) {
				rows = append(rows, row)
			}
		}
	}
	return append(rows, settings.Table()...)
}
