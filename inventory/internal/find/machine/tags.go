package machine

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/secrecy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// tags gathers a machine's tags, leaving out the sensitive ones.
type tags struct {
	pairs map[string]any
	words []string
}

func readTags(m *Machine, sources []tagSource, companions *index) any {
	var t tags
	for i := range sources {
		companions.walk(m.Instance, sources[i].place, "", func(f found) { t.add(&sources[i], f.value) })
	}
	return t.value()
}

// cleanTags returns v, a map or a list, in the form of [Machine.Tags].
func cleanTags(v any) any {
	var t tags
	for _, item := range value.Flatten(v) {
		t.add(&tagSource{}, item)
	}
	return t.value()
}

func (t *tags) add(s *tagSource, v any) {
	fields, isMap := v.(map[string]any)
	switch {
	case isMap && s.key != "" && fields[s.key] != nil:
		t.set(value.Text(fields[s.key]), fields[s.value])
	case isMap:
		for key, field := range fields {
			key, isTag := strings.CutPrefix(key, s.prefix)
			// Configuration that shares a map with tags spans lines.
			isConfiguration := s.prefix != "" && strings.Contains(value.Text(field), "\n")
			if isTag && !isConfiguration {
				t.set(key, field)
			}
		}
	case s.joined:
		t.words = append(t.words, strings.FieldsFunc(value.Text(v), func(r rune) bool { return r == ';' || r == ',' || r == ' ' })...)
	case value.Text(v) != "":
		t.words = append(t.words, value.Text(v))
	}
}

func (t *tags) set(key string, v any) {
	if _, isText := v.(string); !isText {
		v = value.Text(v)
		if v == "" {
			return
		}
	}
	if _, taken := t.pairs[key]; taken || key == "" || secrecy.LikeSecretTag(key) {
		return
	}
	if t.pairs == nil {
		t.pairs = map[string]any{}
	}
	t.pairs[key] = v
}

func (t *tags) value() any {
	t.words = slices.DeleteFunc(t.words, pairsASecret)
	if t.pairs == nil {
		slices.Sort(t.words)
		var list []any
		for _, word := range slices.Compact(t.words) {
			list = append(list, word)
		}
		if list == nil {
			return nil
		}
		return list
	}
	for _, word := range t.words {
		t.set(word, "")
	}
	t.defuseKeys()
	return t.pairs
}

// pairsASecret reports whether a word is like api_key:VALUE, as tags are written where they cannot be pairs.
func pairsASecret(word string) bool {
	end := strings.IndexAny(word, ":=")
	return end > 0 && secrecy.LikeSecretTag(word[:end])
}

// defuseKeys renames the keys that Ansible would act on: unlike a value, a key
// cannot be marked as plain text.
func (t *tags) defuseKeys() {
	var unsafe []string
	for key := range t.pairs {
		if !ansible.SafeKey(key) {
			unsafe = append(unsafe, key)
		}
	}
	slices.Sort(unsafe)
	for _, key := range unsafe {
		v := t.pairs[key]
		delete(t.pairs, key)
		t.set("tag_"+ansible.GroupName(key), v)
	}
}
