package hcp

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
)

// tags are what a workspace must have, by key. A value of "" asks only for the key.
type tags map[string]string

// tagsOf reads a list of keys, or a map.
func tagsOf(workspaces *cloud.Arguments) tags {
	if _, isMap := workspaces.Value("tags").(map[string]any); isMap {
		return workspaces.Map("tags")
	}
	keys := tags{}
	for _, key := range workspaces.List("tags") {
		keys[key] = ""
	}
	return keys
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
