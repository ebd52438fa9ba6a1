package glob

import (
	"maps"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

const placeholder = `\{[\w-]+\}`

var placeholders = lazy.Regexp(placeholder)

// Words are the texts that placeholders stand for.
type Words map[string]string

// With returns words and more, which win.
func (words Words) With(more Words) Words {
	all := Words{}
	maps.Copy(all, words)
	maps.Copy(all, more)
	return all
}

// Fill replaces the placeholders in text that words has.
func (words Words) Fill(text string) string {
	return Replace(text, func(word string) string {
		if filling, known := words[word]; known {
			return filling
		}
		return "{" + word + "}"
	})
}

// Replace replaces each placeholder in text with what fill gives for its word.
func Replace(text string, fill func(word string) string) string {
	if Index(text) < 0 {
		return text
	}
	return placeholders().ReplaceAllStringFunc(text, func(braced string) string {
		return fill(braced[1 : len(braced)-1])
	})
}

// Placeholders returns the words of the placeholders in text.
func Placeholders(text string) []string {
	var words []string
	Replace(text, func(word string) string {
		words = append(words, word)
		return ""
	})
	return words
}
