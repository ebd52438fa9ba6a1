package cli

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// arguments are what the command line says.
type arguments struct {
	command       *command // nil with a bare --help or --version
	path          string
	operand       string
	operands      []string // for a command that takes several
	trailing      []string // the words after --, for a command with a trailer
	flags         settings.Values
	problems      diag.List // with the flags' values
	help, version bool
}

// A boundFlag is a row as a [pflag.Value]. It lets parsing go on past a bad
// value, so that a later --on-error still counts.
type boundFlag struct {
	row *settings.Row
	to  *arguments
}

func (f boundFlag) String() string { return "" }
func (f boundFlag) Type() string   { return f.row.Arg }

func (f boundFlag) Set(typed string) error {
	f.to.problems.Add(f.to.flags.AddFlag(f.row, typed))
	return nil
}

// parse accepts every command's flags in one pass, so that flags, PATH and the
// command can come in any order, and then checks that they belong together.
func (a *arguments) parse(args []string) error {
	a.flags = settings.Values{}
	if err := checkStrayValue(args); err != nil {
		return err
	}
	set := pflag.NewFlagSet(program, pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.BoolVarP(&a.help, "help", "h", false, "")
	set.BoolVar(&a.version, "version", false, "")
	for _, row := range everyFlag() {
		flag := set.VarPF(boundFlag{row, a}, row.Flag, "", "")
		if row.Switch {
			flag.NoOptDefVal = "true"
		}
	}
	if err := set.Parse(args); err != nil {
		return flagError(err, set)
	}
	if len(a.problems) > 0 && !a.help {
		return a.problems
	}
	words, err := a.findCommand(set.Args())
	if err != nil || a.help || a.version {
		return err
	}
	if a.command.trailer != "" && set.ArgsLenAtDash() >= 0 {
		ours := max(len(words)-(set.NArg()-set.ArgsLenAtDash()), 0)
		words, a.trailing = words[:ours], words[ours:]
	}
	return cmp.Or(a.checkFlags(), a.placeWords(words))
}

// asksForList finds --list even in arguments that cannot be parsed.
func asksForList(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.Contains(args, "--list")
}

const seeHelp = "Run `tf-inventory --help` for the usage."

func flagError(err error, set *pflag.FlagSet) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return diag.New("%v", err).Try(seeHelp)
	}
	typed := "--" + unknown.GetSpecifiedName()
	if short := unknown.GetSpecifiedShortnames(); short != "" { // Terraform's flags have one dash
		typed, _, _ = strings.Cut("-"+short, "=")
	}
	var known []string
	set.VisitAll(func(f *pflag.Flag) { known = append(known, "--"+f.Name) })
	return diag.New("unknown flag %s", typed).Try("%s", diag.Suggest(typed, known, seeHelp))
}

// findCommand takes the command, and a PATH before it, out of words.
func (a *arguments) findCommand(words []string) (rest []string, err error) {
	lists := list.In(a.flags) || a.flags.Has(host.Row)
	if lists && (len(words) == 0 || findCommand(words[0]) == nil || paths.Exists(words[0])) {
		a.command = listCommand()
		return words, nil
	}
	for i, word := range words[:min(len(words), 2)] {
		a.command = findCommand(word)
		if a.command == nil {
			continue
		}
		if i == 1 {
			a.path = words[0]
		}
		return words[i+1:], nil
	}
	if a.help || a.version {
		return nil, nil
	}
	for _, word := range words {
		if !looksLikeSource(word) && !paths.Exists(word) {
			choices := append(names(commands()), "--list", "--host", "--version")
			return nil, diag.New("unknown command %q", word).Try("%s", diag.Suggest(word, choices, seeHelp))
		}
	}
	return nil, diag.New("nothing to do").Try("Add --list for the inventory, or a command such as check or explain. " + seeHelp)
}

func (a *arguments) checkFlags() error {
	c := a.command
	for _, row := range everyFlag() {
		if a.flags.Has(row) && !slices.Contains(c.allFlags(), row) {
			return diag.New("--%s does not go with %s", row.Flag, c.name).Try("%s", c.seeHelp())
		}
	}
	if a.flags.Has(format.Row) {
		return diag.At("--format", settings.CheckChoice(format.In(a.flags), c.formats))
	}
	return a.flags.Check()
}

// placeWords sorts the words after the command into its operand and PATH.
func (a *arguments) placeWords(words []string) error {
	c := a.command
	optional := strings.HasPrefix(c.operand, "[")
	wantsPath := a.path == "" && !c.needsNoSettings
	switch {
	case c.operand == "":
	case len(words) == 0 && !optional:
		return diag.New("%s needs %s", c.name, c.operandText()).Try("%s", c.seeHelp())
	case strings.HasSuffix(c.operand, "..."):
		if wantsPath && len(words) > 1 && looksLikeSource(words[0]) && !isYAML(words[0]) {
			a.path, words = words[0], words[1:]
		}
		a.operands, words = words, nil
	case len(words) > 1 && c.trailer != "" && !looksLikeSource(words[0]):
		return diag.New("unexpected argument %q", words[1]).Try("Put -- before what is to run on the host. %s", c.seeHelp())
	case len(words) == 2 && slices.Contains(c.choices, words[0]):
		a.operand, words = words[0], words[1:]
	case len(words) == 1 && optional && wantsPath && looksLikeSource(words[0]):
	case len(words) > 0:
		a.operand, words = words[len(words)-1], words[:len(words)-1]
		if err := settings.CheckChoice(a.operand, c.choices); err != nil && c.choices != nil {
			return diag.At(c.name, err)
		}
	}
	if len(words) > 0 && wantsPath {
		a.path, words = words[0], words[1:]
	}
	if len(words) > 0 {
		return diag.New("unexpected argument %q", source.Spec{Location: words[0]}.Shown()).Try("Several sources take --source each. %s", c.seeHelp())
	}
	return nil
}

func isYAML(path string) bool {
	return slices.Contains([]string{".yml", ".yaml"}, strings.ToLower(filepath.Ext(path)))
}

// looksLikeSource tells `explain infra` from `explain web1`.
func looksLikeSource(word string) bool { return source.Spec{Location: word}.Plausible() }
