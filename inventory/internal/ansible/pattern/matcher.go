package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

// A matcher is one of Python's globs or regular expressions, put in Go's terms.
type matcher struct {
	*regexp.Regexp
	// asciiOnly names an escape in it that agrees with Python's only on ASCII text, or is "".
	asciiOnly string
	// groups is the same with its accents composed, as those of a group's name are.
	groups *regexp.Regexp
}

func newMatcher(text string, compile func(string) (*matcher, error)) (*matcher, error) {
	m, err := compile(text)
	if err != nil {
		return nil, err
	}
	m.groups = m.Regexp
	if composed := ansible.Composed(text); composed != text {
		other, err := compile(composed)
		if err != nil {
			return nil, err
		}
		m.groups = other.Regexp
	}
	return m, nil
}

// compileGlob follows Python's fnmatch: * and ? match any character, [!x] negates,
// nothing escapes, and a [ that is not closed stands for itself.
func compileGlob(glob string) (*matcher, error) {
	var out strings.Builder
	rest := []rune(glob)
	for len(rest) > 0 {
		length := 1
		switch rest[0] {
		case '*':
			out.WriteString(".*")
		case '?':
			out.WriteString(".")
		case '[':
			var set string
			set, length = globSet(rest)
			out.WriteString(set)
		default:
			out.WriteString(regexp.QuoteMeta(string(rest[0])))
		}
		rest = rest[length:]
	}
	compiled, err := regexp.Compile("^" + out.String() + "$")
	if err != nil {
		return nil, diag.New("the glob %s is too large", diag.Quote(glob)).
			Try("List the hosts in a file, and pass @FILE.")
	}
	return &matcher{Regexp: compiled}, nil
}

// globSet translates the set that starts a glob, and says how long it is.
func globSet(glob []rune) (expression string, length int) {
	start, negation := 1, ""
	if len(glob) > 1 && glob[1] == '!' {
		start, negation = 2, "^"
	}
	// A ] that comes first is a member.
	afterFirst := min(start+1, len(glob))
	closing := slices.Index(glob[afterFirst:], ']')
	if closing < 0 {
		return `\[`, 1
	}
	end := afterFirst + closing

	// No name holds a NUL. It keeps the set valid when every range is backwards, and so empty.
	ranges := []string{`\x00`}
	for members := glob[start:end]; len(members) > 0; members = members[1:] {
		low, high := members[0], members[0]
		if len(members) > 2 && members[1] == '-' {
			high, members = members[2], members[2:]
		}
		if low <= high {
			ranges = append(ranges, fmt.Sprintf(`\x{%x}-\x{%x}`, low, high))
		}
	}
	return "[" + negation + strings.Join(ranges, "") + "]", end + 1
}

// compileRegex follows Python's re.match, which is anchored at the start alone.
func compileRegex(python string) (*matcher, error) {
	t := translation{rest: python}
	for t.rest != "" {
		t.step()
	}
	// It is parsed bare first, since the group around it could pair up with a stray parenthesis.
	_, err := syntax.Parse(t.out.String(), syntax.Perl)
	if err != nil {
		return nil, regexError(python, err)
	}
	compiled, err := regexp.Compile("^(?:" + t.out.String() + ")")
	if err != nil {
		return nil, regexError(python, err)
	}
	return &matcher{Regexp: compiled, asciiOnly: t.asciiOnly}, nil
}

func regexError(python string, err error) error {
	cause, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return err
	}
	unsupported := []syntax.ErrorCode{
		syntax.ErrInvalidPerlOp, syntax.ErrInvalidNamedCapture, syntax.ErrInvalidEscape, syntax.ErrInvalidRepeatOp,
	}
	cutAtColon := cause.Expr == "(?"
	if slices.Contains(unsupported, cause.Code) && !cutAtColon {
		return diag.New("the regular expression %s uses %s, which tf-inventory does not support",
			diag.Quote(python), diag.Quote(cause.Expr)).
			Try("Do without look-arounds, back-references, atomic groups and possessive repeats. " +
				"To leave hosts out, add a term with !.")
	}
	return diag.New("the regular expression %s is not valid: %s", diag.Quote(python), cause.Code).
		Try("A colon or a comma ends it, as in Ansible. One that needs them can be a line of an @FILE.")
}

// A translation rewrites what Go would read in another way than Python. It
// leaves what Go cannot read at all for Go to refuse.
type translation struct {
	rest      string
	out       strings.Builder
	inSet     bool
	asciiOnly string
}

const wordCharacters = `\pL\pN_`

var (
	setStart   = lazy.Regexp(`^\[\^?\]?`) // a ] that comes first is a member
	openRepeat = lazy.Regexp(`^\{,\d*\}`)
)

// put consumes some bytes, and writes what stands for them.
func (t *translation) put(consumed int, text string) {
	t.rest = t.rest[consumed:]
	t.out.WriteString(text)
}

func (t *translation) step() {
	next := t.rest[0]
	switch {
	case next == '\\' && len(t.rest) > 1:
		t.escape()
	case next == '[' && t.inSet: // Python has no [:alpha:]
		t.put(1, `\[`)
	case next == '[':
		start := setStart().FindString(t.rest)
		t.inSet = true
		t.put(len(start), start)
	case next == ']':
		t.inSet = false
		t.put(1, "]")
	case next == '{' && !t.inSet && openRepeat().MatchString(t.rest):
		t.put(1, "{0")
	default:
		t.put(1, t.rest[:1])
	}
}

// escape gives the classes their Python meaning, which covers all of Unicode.
func (t *translation) escape() {
	letter, size := utf8.DecodeRuneInString(t.rest[1:])
	written := t.rest[:1+size]
	meaning := written
	switch {
	case letter == 'd':
		meaning = `\p{Nd}`
	case letter == 'D':
		meaning = `\P{Nd}`
	case letter == 'w' && t.inSet:
		meaning = wordCharacters
	case letter == 'w':
		meaning = "[" + wordCharacters + "]"
	case letter == 'W' && !t.inSet:
		meaning = "[^" + wordCharacters + "]"
	case letter == 'W', letter == 'b', letter == 'B':
		t.asciiOnly = written
	case letter == 'Z':
		meaning = `\z`
	case '1' <= letter && letter <= '9' && !t.inSet: // Go would read the back-reference \12 as octal
		meaning = written + "(?:)"
	}
	t.put(len(written), meaning)
}
