package cli

import (
	"context"
	"slices"
	"strings"
	"text/template"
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
			script := template.Must(template.New("").Funcs(template.FuncMap{"join": strings.Join}).Parse(completionScripts[in.operand]))
			return script.Execute(in.stdout, completionWords())
		},
	}
}

// A wordList is what may follow a command or a flag.
type wordList struct {
	After           string
	Flags, Operands []string
}

type completions struct {
	Top      wordList
	Commands []wordList
	Values   []wordList // with no Operands, a flag takes a path
}

func completionWords() completions {
	var all completions
	wordsOf := func(c *command) wordList {
		words := wordList{After: c.name, Flags: []string{"--help"}, Operands: c.choices}
		for _, f := range c.allFlags() {
			words.Flags = append(words.Flags, "--"+f.name)
			i := slices.IndexFunc(all.Values, func(v wordList) bool { return v.After == "--"+f.name })
			if i < 0 && f.arg != "" {
				all.Values = append(all.Values, wordList{After: "--" + f.name, Operands: f.choices})
			} else if i >= 0 && len(f.choices) > len(all.Values[i].Operands) {
				all.Values[i].Operands = f.choices
			}
		}
		return words
	}
	all.Top = wordsOf(listCommand())
	all.Top.Flags, all.Top.Operands = append(all.Top.Flags, "--version"), commandNames()
	for _, c := range commands() {
		all.Commands = append(all.Commands, wordsOf(c))
	}
	return all
}

// shellChoices sets $choices from $earlier, $previous and $current, in bash and in zsh.
const shellChoices = `  local word flags='{{join .Top.Flags " "}}' choices='{{join .Top.Operands " "}}'
  for word in "${earlier[@]}"; do
    case $word in
{{- range .Commands}}
      {{.After}}) flags='{{join .Flags " "}}' choices='{{join .Operands " "}}'; break ;;
{{- end}}
    esac
  done
  case $current in -*) choices=$flags ;; esac
  case $previous in
{{- range .Values}}
    {{.After}}) choices='{{join .Operands " "}}' ;;
{{- end}}
  esac
`

var completionScripts = map[string]string{
	"bash": `_tf_inventory() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}
  local earlier=("${COMP_WORDS[@]:1:COMP_CWORD-1}")
` + shellChoices + `  COMPREPLY=($(compgen -W "$choices" -- "$current"))
}
complete -o default -F _tf_inventory tf-inventory
`,
	"zsh": `#compdef tf-inventory
_tf_inventory() {
  local current=${words[CURRENT]} previous=${words[CURRENT-1]}
  local -a earlier=("${(@)words[2,CURRENT-1]}")
` + shellChoices + `  compadd -- ${=choices} || _files
}
if [[ ${funcstack[1]} == _tf-inventory ]]; then _tf_inventory "$@"; else compdef _tf_inventory tf-inventory; fi
`,
	"fish": `function __tf_inventory_choices
    set -l earlier (commandline -opc)
    set -l flags {{join .Top.Flags " "}}
    set -l choices {{join .Top.Operands " "}}
    for word in $earlier[2..]
        switch $word
{{- range .Commands}}
            case {{.After}}
                set flags {{join .Flags " "}}
                set choices {{join .Operands " "}}
                break
{{- end}}
        end
    end
    string match -q -- '-*' (commandline -ct); and set choices $flags
    switch $earlier[-1]
{{- range .Values}}
        case '{{.After}}'
            set choices {{join .Operands " "}}
{{- end}}
    end
    string join \n -- $choices
end
complete -c tf-inventory -a '(__tf_inventory_choices)'
`,
}
