package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/width"
)

// maxListed bounds a list in a text report. JSON reports are complete.
const maxListed = 50

// A terminal is what the user's screen can show.
type terminal struct {
	colour   bool // on stdout
	progress bool // on stderr
}

func detectTerminal() terminal {
	capable := os.Getenv("TERM") != "dumb"
	return terminal{
		colour:   capable && os.Getenv("NO_COLOR") == "" && term.IsTerminal(int(os.Stdout.Fd())),
		progress: capable && term.IsTerminal(int(os.Stderr.Fd())),
	}
}

// A style is the parameter of an ANSI colour code.
type style string

const (
	bold   style = "1"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "33"
)

func (t terminal) paint(s style, text string) string {
	if !t.colour {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// printable keeps a state's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func oneLine(text string) string { return printable(strings.ReplaceAll(text, "\n", " ")) }

func (in *invocation) printf(format string, args ...any) {
	fmt.Fprintln(in.stdout, printable(fmt.Sprintf(format, args...)))
}

// headline prints a coloured word and the rest of its line.
func (in *invocation) headline(s style, word, format string, args ...any) {
	fmt.Fprint(in.stdout, in.terminal.paint(s, word))
	in.printf(format, args...)
}

// table aligns columns by their width on screen, which text/tabwriter does not know.
func (in *invocation) table(header []string, rows [][]string) {
	const maxPadding = 60 // one long cell must not widen every row
	if header != nil {
		rows = append([][]string{header}, rows...)
	}
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			row[i] = oneLine(cell)
			widths[i] = min(max(widths[i], screenWidth(row[i])), maxPadding)
		}
	}
	for n, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", max(widths[i]-screenWidth(cell), 0)+2))
		}
		text := strings.TrimRight(line.String(), " ")
		if n == 0 && header != nil {
			text = in.terminal.paint(bold, text)
		}
		fmt.Fprintln(in.stdout, text)
	}
}

func screenWidth(text string) (columns int) {
	for _, r := range text {
		kind := width.LookupRune(r).Kind()
		switch {
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			columns += 2
		case !unicode.Is(unicode.Mn, r):
			columns++
		}
	}
	return columns
}

// section prints a titled list, or nothing if it is empty.
func (in *invocation) section(s style, title string, items []string) {
	if len(items) == 0 {
		return
	}
	in.printf("")
	in.headline(s, title, " (%d):", len(items))
	for _, paragraph := range items[:min(len(items), maxListed)] {
		in.printf("  %s", strings.ReplaceAll(paragraph, "\n", "\n  "))
	}
	if more := len(items) - maxListed; more > 0 {
		in.printf("  … and %d more; --format json lists them all", more)
	}
}

func writeJSON(w io.Writer, report any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}
