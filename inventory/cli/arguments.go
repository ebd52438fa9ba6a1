package cli

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/spf13/pflag"
)

// arguments are what the command line says.
type arguments struct {
	command       *command // nil with a bare --help or --version
	path          string
	operand       string
	given         map[string][]string // by flag, in order
	help, version bool
}

// last returns the value of a flag that holds one, or "".
func (a *arguments) last(name string) string {
	if values := a.given[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func (a *arguments) on(name string) bool {
	on, _ := strconv.ParseBool(a.last(name))
	return on
}

func (a *arguments) list(name string) []string { return splitList(a.given[name]) }

func splitList(values []string) []string {
	var items []string
	for item := range strings.SplitSeq(strings.Join(values, ","), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// parse accepts every command's flags in one pass, so that flags, PATH and the
// command can come in any order, and then checks that they belong together.
func (a *arguments) parse(args []string) error {
	a.given = map[string][]string{}
	set := pflag.NewFlagSet(program, pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.BoolVarP(&a.help, "help", "h", false, "")
	set.BoolVar(&a.version, "version", false, "")
	names := []string{"--help", "--version"}
	for _, c := range append(commands(), listCommand()) {
		for _, f := range c.allFlags() {
			if set.Lookup(f.name) != nil {
				continue
			}
			record := func(text string) error {
				a.given[f.name] = append(a.given[f.name], text)
				return nil
			}
			if names = append(names, "--"+f.name); f.arg == "" {
				set.BoolFunc(f.name, "", record)
			} else {
				set.Func(f.name, "", record)
			}
		}
	}
	if err := set.Parse(args); err != nil {
		return flagError(err, names)
	}
	words, err := a.findCommand(set.Args())
	if err != nil || a.help || a.version {
		return err
	}
	return cmp.Or(a.checkFlags(), a.placeWords(words))
}

const seeHelp = "Run `tf-inventory --help` for the usage."

func flagError(err error, known []string) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return usageError(seeHelp, "%v", err)
	}
	typed := "--" + unknown.GetSpecifiedName()
	if short := unknown.GetSpecifiedShortnames(); short != "" { // Terraform's flags have one dash
		typed, _, _ = strings.Cut("-"+short, "=")
	}
	return usageError(suggest(typed, known, seeHelp), "unknown flag %s", typed)
}

// nearest returns the choice that typed is likely a slip for, or "".
func nearest(typed string, choices []string) string {
	best, bestDistance := "", 3
	for _, choice := range choices {
		// Swapped letters count as two edits, so among equals the same length wins.
		if d := levenshtein.Distance(typed, choice, nil); d < bestDistance || d == bestDistance && best != "" && len(choice) == len(typed) {
			best, bestDistance = choice, d
		}
	}
	if i := slices.IndexFunc(choices, func(c string) bool { return len(typed) > 4 && strings.HasPrefix(c, typed) }); best == "" && i >= 0 {
		return choices[i]
	}
	return best
}

func suggest(typed string, choices []string, otherwise string) string {
	if near := nearest(typed, choices); near != "" {
		return "Did you mean " + near + "? " + otherwise
	}
	return otherwise
}

// findCommand takes the command, and a PATH before it, out of words.
func (a *arguments) findCommand(words []string) (rest []string, err error) {
	if a.on("list") || a.given["host"] != nil {
		if len(words) == 0 || findCommand(words[0]) == nil || exists(words[0]) {
			a.command = listCommand()
			return words, nil
		}
	}
	for i, word := range words[:min(len(words), 2)] {
		if a.command = findCommand(word); a.command != nil {
			if i == 1 {
				a.path = words[0]
			}
			return words[i+1:], nil
		}
	}
	if a.help || a.version {
		return nil, nil
	}
	if i := slices.IndexFunc(words, func(word string) bool { return !exists(word) && word != "-" }); i >= 0 {
		return nil, usageError(suggest(words[i], append(commandNames(), "--list", "--host", "--version"), seeHelp), "unknown command %q", words[i])
	}
	return nil, usageError("Add --list for the inventory, or a command such as check or explain. "+seeHelp, "nothing to do")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (a *arguments) checkFlags() error {
	flags := a.command.allFlags()
	for _, name := range sortedKeys(a.given) {
		i := slices.IndexFunc(flags, func(f flag) bool { return f.name == name })
		if i < 0 {
			return usageError(a.command.seeHelp(), "--%s does not go with %s", name, a.command.name)
		}
		for _, text := range a.given[name] {
			if err := flags[i].check("--"+name, text); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f flag) check(shownAs, text string) error {
	items := []string{text}
	if f.list {
		items = splitList(items)
	}
	if _, err := strconv.ParseBool(text); f.arg == "" && err != nil {
		return usageError("Set it to true or false.", "%s: %q is not a valid choice", shownAs, text)
	}
	// An unset shell variable must not quietly select the default.
	if text == "" || len(items) == 0 {
		return usageError("Give it a value, or leave it out.", "%s is empty", shownAs)
	}
	for _, item := range items {
		if err := checkChoice(shownAs, item, f.choices); err != nil {
			return err
		}
	}
	return nil
}

func checkChoice(shownAs, text string, choices []string) error {
	if len(choices) == 0 || slices.Contains(choices, text) {
		return nil
	}
	return usageError(suggest(text, choices, "Choose from: "+strings.Join(choices, ", ")+"."), "%s: %q is not a valid choice", shownAs, text)
}

// placeWords sorts the words after the command into its operand and PATH.
func (a *arguments) placeWords(words []string) error {
	c := a.command
	optional := strings.HasPrefix(c.operand, "[")
	switch {
	case c.operand == "":
	case len(words) == 0 && !optional:
		return usageError(c.seeHelp(), "%s needs %s", c.name, c.operandText())
	case len(words) == 2 && len(c.choices) > 0 && slices.Contains(c.choices, words[0]):
		a.operand, words = words[0], words[1:]
	case len(words) == 1 && optional && a.path == "" && !c.needsNoSettings && looksLikePath(words[0]):
	case len(words) > 0:
		a.operand, words = words[len(words)-1], words[:len(words)-1]
		if err := checkChoice(c.name, a.operand, c.choices); err != nil {
			return err
		}
	}
	if len(words) > 0 && a.path == "" && !c.needsNoSettings {
		a.path, words = words[0], words[1:]
	}
	if len(words) > 0 {
		return usageError("Several sources take --source each. "+c.seeHelp(), "unexpected argument %q", words[0])
	}
	return nil
}

// looksLikePath tells `explain infra` from `explain web1`.
func looksLikePath(word string) bool {
	info, err := os.Stat(word)
	if err != nil || !info.IsDir() {
		return err == nil || word == "-"
	}
	stackFiles, _ := fs.Glob(os.DirFS(word), "*.t[fo]*")
	return len(stackFiles) > 0 || strings.ContainsAny(word, `/\`) || strings.Trim(word, ".") == ""
}
