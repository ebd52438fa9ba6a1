package source

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// A misspelt word in a glob or in `exclude` would lose or add hosts unseen. So each must match something.

// checkChoices refuses a choice between braces with which the pattern matches none of the names.
func checkChoices(pattern *glob.Pattern, names []string, noun string) error {
	var problems diag.List
	for _, choice := range pattern.UnmatchedChoices(names) {
		problems.Add(diag.New("the choice %s of the glob matches no %s", diag.Quote(choice), noun).
			Try("%s", diag.Suggest(choice, elementsOf(names), "Correct it, or remove it.")))
	}
	return problems.Err()
}

// seen collects all that the globs of one written source came upon, left out or not. A nil one collects nothing.
type seen struct {
	source Spec
	// wrongChoice is the result of [checkChoices] for a glob on disk.
	wrongChoice error

	mu         sync.Mutex
	names      []string            // in each form that an exclusion is compared with
	workspaces map[string][]string // by the workspace setting that they were listed for
}

func (s *seen) add(names ...string) {
	if s == nil || len(s.source.Exclude) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.names = append(s.names, names...)
}

func (s *seen) addWorkspaces(pattern string, names []string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.workspaces == nil {
		s.workspaces = map[string][]string{}
	}
	s.workspaces[pattern] = append(s.workspaces[pattern], names...)
}

// checkSpelling reports the misspelt words of the sources that gave some matches, once those are open.
func checkSpelling(matches []Spec) error {
	var problems diag.List
	checked := map[*seen]bool{nil: true}
	for _, match := range matches {
		if !checked[match.seen] {
			problems.Add(match.seen.check(match.oneWorkspace))
		}
		checked[match.seen] = true
	}
	return problems.Err()
}

func (s *seen) check(oneWorkspace bool) error {
	problems := diag.From(s.wrongChoice)
	someStacks := s.source.picked && s.source.HasGlob()
	if oneWorkspace || someStacks && s.hasWorkspaceGlob() { // a word may be for a workspace that was not listed
		return diag.At(s.source.Shown(), problems.Err())
	}
	for _, text := range value.Keys(s.workspaces) {
		pattern, _ := glob.Compile(text) // it has been used
		problems.Add(checkChoices(pattern, s.workspaces[text], "workspace"))
	}
	for _, e := range s.source.Exclude {
		problems.Add(s.checkExclusion(e))
	}
	return diag.At(s.source.Shown(), problems.Err())
}

func (s *seen) hasWorkspaceGlob() bool { return slices.ContainsFunc(value.Keys(s.workspaces), glob.Is) }

// checkExclusion lets one with a wildcard match nothing, as it is for names that come and go.
// But in a bucket, it takes a match to show that ./ was understood.
func (s *seen) checkExclusion(e Exclusion) error {
	const fix = "Correct it, or remove it. If it is for something that is not always there, end it in *."
	names := s.names
	if !e.anchored() {
		names = slices.Concat(names, slices.Concat(slices.Collect(maps.Values(s.workspaces))...))
	}
	covers := slices.ContainsFunc(names, e.covers)
	unused := e.pattern.UnmatchedChoices(names)
	switch {
	case !covers && isURL(s.source) && e.anchored():
		return diag.New("%s in `exclude` leaves nothing out", diag.Quote(e.text)).
			Try("In a bucket, ./ stands for the start of the key. Correct it, or drop the ./ to match at any depth.")
	case strings.ContainsAny(e.text, "*?["), covers && len(unused) == 0:
		return nil
	}
	word := e.text
	if covers {
		word = unused[0]
	}
	return diag.New("%s in `exclude` leaves nothing out", diag.Quote(word)).
		Try("%s", diag.Suggest(word, elementsOf(slices.DeleteFunc(slices.Clone(names), filepath.IsAbs)), fix))
}

func elementsOf(names []string) []string {
	elements := strings.Split(strings.Join(names, "/"), "/")
	slices.Sort(elements)
	return slices.Compact(elements)
}
