package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
)

const settingsTopic = "settings"

func helpCommand(topics []string) *command {
	return &command{
		name:            "help",
		operand:         "[TOPIC]",
		choices:         append([]string{settingsTopic}, topics...),
		examples:        "tf-inventory help guard\ntf-inventory help settings",
		about:           "Shows the help of a command, or the settings that all commands share.",
		needsNoSettings: true,
		run: func(_ context.Context, in *invocation) error {
			if in.operand == settingsTopic {
				writeSettings(in.stdout)
			} else {
				writeHelp(in.stdout, findCommand(in.operand))
			}
			return nil
		},
	}
}

func (c *command) seeHelp() string {
	if findCommand(c.name) == nil {
		return seeHelp
	}
	return "Run `tf-inventory " + c.name + " --help` for the usage."
}

func (c *command) operandText() string {
	if len(c.choices) > 0 && c.operand[0] != '[' {
		return strings.Join(c.choices, "|")
	}
	return c.operand
}

func writeHelp(w io.Writer, c *command) {
	if c == nil || findCommand(c.name) == nil {
		writeOverview(w)
		return
	}
	usage := []string{program, c.name}
	if !c.needsNoSettings {
		usage = append(usage, "[PATH]")
	}
	fmt.Fprintf(w, "Examples:\n  %s\n\nUsage: %s\n\n%s\n",
		strings.ReplaceAll(c.examples, "\n", "\n  "), strings.TrimSpace(strings.Join(append(usage, c.operandText(), c.trailer), " ")), c.about)
	if len(c.ownFlags()) > 0 {
		fmt.Fprintln(w)
		writeFlags(w, c.ownFlags(), c.formats)
	}
	if !c.needsNoSettings {
		fmt.Fprintln(w, "\nFor --source, --output and the other settings: tf-inventory help settings")
	}
}

func writeOverview(w io.Writer) {
	fmt.Fprint(w, `tf-inventory gives Ansible its hosts from Terraform. Examples:
  ansible all -i ./tf-inventory -m ping
  tf-inventory ../infra --list --workspace prod --output web_ips
  tf-inventory check --min-hosts 3

Usage: tf-inventory [PATH] --list | --host NAME | COMMAND
PATH is a config file, a Terraform folder or a state file.

`)
	for _, c := range commands() {
		if c.summary != "" {
			fmt.Fprintf(w, "  %-18s%s\n", c.name+" "+c.operand, c.summary)
		}
	}
	fmt.Fprint(w, `
Main settings: --source --output --workspace --user --address --config
More: tf-inventory help settings, tf-inventory COMMAND --help, --version
Exit status: 0 fine, 1 no inventory, 2 wrong usage, 3 the answer is no
`)
}

func writeSettings(w io.Writer) {
	fmt.Fprint(w, `Each setting is a flag, a variable (TF_INVENTORY_MISSING_ADDRESS) and a config
key (missing_address), which win in that order. Lists are comma-separated.

`)
	writeFlags(w, settings.Table(), nil)
	fmt.Fprintf(w, "\n%s holds a hosts output's value, and replaces every source.\n", settings.ValueVariable)
}

func writeFlags(w io.Writer, rows []*settings.Row, formats []string) {
	for _, row := range rows {
		help, choices := row.Help, row.Choices
		if row == format.Row {
			choices = formats
		}
		if len(choices) > 0 {
			help += ": " + strings.Join(choices, ", ")
		}
		if row.Default != "" {
			help += " (default " + row.Default + ")"
		}
		fmt.Fprintf(w, "  %-22s %s\n", "--"+row.Flag+" "+row.Arg, help)
	}
}
