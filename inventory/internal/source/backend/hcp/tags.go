package hcp

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// tags are what a workspace must have, by key. A value of "" asks only for the key.
type tags map[string]string

// parseTags reads a list of keys or a map, either of which `init` wraps with its type.
func parseTags(given any) (tags, error) {
	if wrapper, ok := given.(map[string]any); ok && len(wrapper) == 2 && wrapper["type"] != nil {
		if _, isText := wrapper["value"].(string); !isText {
			given = wrapper["value"]
		}
	}
	parsed := tags{}
	var texts []any
	switch given := given.(type) {
	case nil:
	case []any:
		texts = given
		for _, key := range value.Texts(given) {
			parsed[key] = ""
		}
	case map[string]any:
		for key, text := range given {
			texts = append(texts, text)
			parsed[key] = value.Text(text)
		}
	default:
		return nil, errTags
	}
	if slices.ContainsFunc(texts, func(text any) bool { return text != "" && value.Text(text) == "" }) {
		return nil, errTags
	}
	return parsed, nil
}

var errTags = diag.Problem{
	What: "the backend's argument workspaces.tags is not a list or a map of texts",
	Fix:  `Write it like ["app"] or {env = "prod"}.`,
}

func (t tags) String() string {
	var texts []string
	for key, text := range t {
		texts = append(texts, strings.TrimSuffix(key+"="+text, "="))
	}
	return diag.Join(texts)
}

// addTo narrows a list of workspaces.
func (t tags) addTo(filter url.Values) {
	if len(t) == 0 {
		return
	}
	keys := value.Keys(t)
	filter.Set("search[tags]", strings.Join(keys, ","))
	for i, key := range slices.DeleteFunc(keys, func(key string) bool { return t[key] == "" }) {
		filter.Set(fmt.Sprintf("filter[tagged][%d][key]", i), key)
		filter.Set(fmt.Sprintf("filter[tagged][%d][value]", i), t[key])
	}
}

type binding struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

func (t tags) allAmong(bindings []binding) bool {
	for key, text := range t {
		matches := func(b binding) bool { return strings.EqualFold(b.Key, key) && (text == "" || b.Value == text) }
		if !slices.ContainsFunc(bindings, matches) {
			return false
		}
	}
	return true
}

func (t tags) haveValues() bool {
	return slices.ContainsFunc(value.Keys(t), func(key string) bool { return t[key] != "" })
}

// hasTags asks for the workspace's key-value tags only if its plain ones do not settle it.
func (s *store) hasTags(ctx context.Context, a api, w workspace) (bool, error) {
	var plain []binding
	for _, key := range w.Attributes.TagNames {
		plain = append(plain, binding{Key: key})
	}
	if s.tags.allAmong(plain) {
		return true, nil
	}
	bindings, err := s.bindings.Get(ctx, w.ID, func(ctx context.Context) ([]binding, error) { return tagBindings(ctx, a, w) })
	switch {
	case notFound(err) && s.tags.haveValues():
		return false, diag.New("%s does not show the key-value tags of the workspace %v", s.server.host, w).
			Try("If the server is too old for them, give the tags as a list of keys.")
	case notFound(err):
		return false, nil
	}
	return s.tags.allAmong(slices.Concat(plain, bindings)), err
}

// tagBindings includes those of the workspace's project, where the server knows of such.
func tagBindings(ctx context.Context, a api, w workspace) ([]binding, error) {
	found, err := all[resource[binding]](ctx, a, w.path()+"/effective-tag-bindings", nil)
	if notFound(err) {
		found, err = all[resource[binding]](ctx, a, w.path()+"/tag-bindings", nil)
	}
	var bindings []binding
	for _, item := range found {
		bindings = append(bindings, item.Attributes)
	}
	return bindings, err
}
