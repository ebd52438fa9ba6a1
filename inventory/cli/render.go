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

// maxColumn keeps one long cell from widening every row of a table.
const maxColumn = 64

// table aligns columns by their width on screen, which text/tabwriter does not know.
func (in *invocation) table(header []string, rows [][]string) {
	if header != nil {
		rows = append([][]string{header}, rows...)
	}
	var lines [][]string
	for _, row := range rows {
		lines = append(lines, foldRow(row)...)
	}
	widths := map[int]int{}
	for _, line := range lines {
		for i, cell := range line {
			if width := screenWidth(cell); width <= maxColumn {
				widths[i] = max(widths[i], width)
			}
		}
	}
	for n, line := range lines {
		var padded strings.Builder
		for i, cell := range line {
			padded.WriteString(cell + strings.Repeat(" ", max(widths[i]-screenWidth(cell), 0)+2))
		}
		text := strings.TrimRight(padded.String(), " ")
		if n == 0 && header != nil {
			text = in.terminal.paint(bold, text)
		}
		fmt.Fprintln(in.stdout, text)
	}
}

// foldRow spreads a row over as many lines as its columns need. A long list goes
// on below. A name is never cut: if it is too long, it ends its line.
func foldRow(row []string) [][]string {
	var lines [][]string
	top := 0 // the line on which the next cell starts
	for column, cell := range row {
		pieces := []string{oneLine(cell)}
		isLast := column == len(row)-1
		if !isLast {
			pieces = foldList(pieces[0])
		}
		start := top
		for n, piece := range pieces {
			if start+n == len(lines) {
				lines = append(lines, make([]string, len(row)))
			}
			lines[start+n][column] = piece
			if screenWidth(piece) > maxColumn {
				top = start + n + 1
			}
		}
	}
	return lines
}

// foldList breaks text after commas, into pieces that fit a column.
func foldList(text string) (pieces []string) {
	var piece string
	for item := range strings.SplitAfterSeq(text, ", ") {
		if piece != "" && screenWidth(piece+item) > maxColumn {
			pieces = append(pieces, strings.TrimSuffix(piece, " "))
			piece = ""
		}
		piece += item
	}
	return append(pieces, piece)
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
