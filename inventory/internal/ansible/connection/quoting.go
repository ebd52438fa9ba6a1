package connection

import (
	"strings"
	"unicode"
)

// On its way to a jump host's ssh, a text is read by Jinja, by Python's shlex, by
// ssh's expansion of tokens, by a shell and by ssh's reader of options. This file has each one's rules.

// splitWords splits as Python's shlex does, which unlike a shell keeps the backslash
// in "\$". Like Ansible, it trims each word. It reports whether all quotes are closed.
func splitWords(text string) (words []string, ok bool) {
	var word strings.Builder
	var quote byte
	finish := func() {
		if trimmed := strings.TrimSpace(word.String()); trimmed != "" {
			words = append(words, trimmed)
		}
		word.Reset()
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'':
			i++
			if i == len(text) {
				return nil, false
			}
			if quote == '"' && text[i] != '"' && text[i] != '\\' {
				word.WriteByte(c)
			}
			word.WriteByte(text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			finish()
		default:
			word.WriteByte(c)
		}
	}
	finish()
	return words, quote == 0
}

// JoinArgs writes arguments as the value of [ArgsVar]. The result holds no
// Jinja, and so can be part of a template.
func JoinArgs(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		if !plain(arg, "=") {
			words[i] = `"` + strings.ReplaceAll(Escape(arg), "{", `{""`) + `"`
		}
	}
	return strings.Join(words, " ")
}

// shellWord quotes a word for sh, fish, csh and shlex alike. A backslash stays
// outside the quotes, since fish acts on it inside them.
func shellWord(word string) string {
	if plain(word, "=") && word[0] != '=' { // zsh expands =word
		return word
	}
	outside := strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`, "!", `'\!'`, "{", `{''`)
	return "'" + outside.Replace(word) + "'"
}

// plain reports whether a word needs no quotes, if also some further symbols need none.
func plain(word, symbols string) bool {
	special := func(r rune) bool {
		inWord := r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
		return !inWord && !strings.ContainsRune("_.@:/,+-", r) && !strings.ContainsRune(symbols, r)
	}
	return word != "" && !strings.ContainsFunc(word, special)
}

// Word spells a text so that ssh reads it as one argument of an option.
func Word(text string) string {
	if text == "" || plain(text, "~%[]") {
		return text
	}
	return `"` + Escape(text) + `"`
}

// Escape prepares a text to stand between double quotes, for ssh or shlex.
func Escape(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`)
}

func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`).Replace(text)
}

// NoTokens keeps ssh from expanding anything after a %.
func NoTokens(text string) string { return strings.ReplaceAll(text, "%", "%%") }

// onlyTokens doubles each % that is not followed by one of the letters.
func onlyTokens(text, letters string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "%")
		out.WriteString(before)
		switch {
		case !found:
			return out.String()
		case after != "" && strings.IndexByte(letters, after[0]) >= 0:
			out.WriteString("%" + after[:1])
			text = after[1:]
		default:
			out.WriteString("%%")
			text = after
		}
	}
}
