package cli

import (
	"context"
	"fmt"
	"io"
	"strings"
)

func completionCommand() *command {
	return &command{
		name:            "completion",
		operand:         "SHELL",
		choices:         []string{"bash", "zsh", "fish"},
		summary:         "print a completion script: bash, zsh or fish",
		examples:        "source <(tf-inventory completion bash)\nsource <(tf-inventory completion zsh)\ntf-inventory completion fish | source",
		about:           "Put the line for your shell in its start-up file. It never reads a stack.",
		needsNoSettings: true,
		run: func(_ context.Context, in *invocation) error {
			shells[in.operand].write(in.stdout)
			return nil
		},
	}
}

// A shell is the formats of a completion script.
type shell struct {
	// script takes the flags and the words that can come first, the commands' cases and the flags' cases.
	script string
	// commandCase takes a command's name, flags and operands.
	commandCase string
	// flagCase takes a flag and its values. With none, the flag takes a path.
	flagCase string
}

func (s shell) write(w io.Writer) {
	var commandCases, flagCases strings.Builder
	for _, c := range commands() {
		fmt.Fprintf(&commandCases, s.commandCase, c.name, flagWords(c), strings.Join(c.choices, " "))
	}
	for _, row := range everyFlag() {
		if !row.Switch {
			fmt.Fprintf(&flagCases, s.flagCase, "--"+row.Flag, strings.Join(row.Choices, " "))
		}
	}
	fmt.Fprintf(w, s.script, flagWords(listCommand())+" --version", strings.Join(names(commands()), " "), &commandCases, &flagCases)
}

func flagWords(c *command) string {
	words := []string{"--help"}
	for _, row := range c.allFlags() {
		words = append(words, "--"+row.Flag)
	}
	return strings.Join(words, " ")
}

// bourne is for bash and zsh. Between before and after it sets $choices from $earlier, $previous and $current.
func bourne(before, after string) shell {
	return shell{
		commandCase: "      %s) flags='%s' choices='%s'; break ;;\n",
		flagCase:    "    %s) choices='%s' ;;\n",
		script: before + `  local word flags='%s' choices='%s'
  for word in "${earlier[@]}"; do
    case $word in
%s    esac
  done
  case $current in -*) choices=$flags ;; esac
  case $previous in
%s  esac
` + after,
	}
}

var shells = map[string]shell{
	"bash": bourne(`_tf_inventory() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}
  local earlier=("${COMP_WORDS[@]:1:COMP_CWORD-1}")
`, `  COMPREPLY=($(compgen -W "$choices" -- "$current"))
}
complete -o default -F _tf_inventory tf-inventory
`),
	"zsh": bourne(`#compdef tf-inventory
_tf_inventory() {
  local current=${words[CURRENT]} previous=${words[CURRENT-1]}
  local -a earlier=("${(@)words[2,CURRENT-1]}")
`, `  compadd -- ${=choices} || _files
}
if [[ ${funcstack[1]} == _tf-inventory ]]; then _tf_inventory "$@"; else compdef _tf_inventory tf-inventory; fi
`),
	"fish": {
		commandCase: "            case %s\n                set flags %s\n                set choices %s\n                break\n",
		flagCase:    "        case '%s'\n            set choices %s\n",
		script: `function __tf_inventory_choices
    set -l earlier (commandline -opc)
    set -l flags %s
    set -l choices %s
    for word in $earlier[2..]
        switch $word
%s        end
    end
    string match -q -- '-*' (commandline -ct); and set choices $flags
    switch $earlier[-1]
%s    end
    string join \n -- $choices
end
complete -c tf-inventory -a '(__tf_inventory_choices)'
`,
	},
}
