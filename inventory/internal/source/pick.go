package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/glob"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
)

// Pick returns the sources that the user typed. One that is among specs or their
// matches, by name or by location, keeps its settings.
func Pick(specs []Spec, typed []string) []Spec {
	var picked []Spec
	for _, word := range typed {
		before := len(picked)
		for _, s := range specs {
			picked = append(picked, s.pick(word)...)
		}
		if len(picked) == before {
			picked = append(picked, Spec{Location: word})
		}
	}
	return picked
}

func (s Spec) pick(word string) []Spec {
	location := Spec{Location: word}.MapPath(paths.Absolute)
	if s.Name == word || s.Location == location || s.onDisk() && paths.Same(s.Location, location) {
		return []Spec{s}
	}
	s.picked = true
	if s.mayHaveName(word) {
		s.only = word
		return []Spec{s}
	}
	switch {
	case !s.HasGlob():
		return nil
	case isURL(s):
		return s.objectsAt(word)
	}
	return s.matchesAt(Spec{Location: location})
}

// mayHaveName reports whether s or one of its matches may turn out to have a name.
// Where only opening s can tell, a word that is also a location is taken for that.
func (s Spec) mayHaveName(word string) bool {
	if !fits(s.Name, word) {
		return false
	}
	typed := Spec{Location: word}
	isLocation := !typed.onDisk() || paths.Exists(word) || glob.Is(word)
	matches, err := s.expand()
	hasName := func(match Spec) bool { return match.knownWords().Fill(s.Name) == word }
	return err == nil && (!isLocation || slices.ContainsFunc(matches, hasName))
}

// fits reports whether the placeholders of a name can be filled so that it is word.
func fits(name, word string) bool {
	return glob.Matches(glob.Replace(glob.Escape(name, "*?["), func(string) string { return "*" }), word)
}

// objectsAt returns what a URL, or a narrower glob, leads to among the matches of a bucket's glob.
func (s Spec) objectsAt(url string) []Spec {
	g, err := parseKeyGlob(s.Location)
	key, below := strings.CutPrefix(url, g.root)
	if err != nil || !below {
		return nil
	}
	name := strings.TrimPrefix(key, g.folder)
	switch o := g.objectAt(key); {
	case glob.Index(key) < 0 && g.takes(g.pattern, o):
		return []Spec{g.matchAt(&s, o)}
	case !g.matches(g.pattern, key):
		return nil
	case strings.Contains(name, "**") && !strings.Contains(g.text, "**"): // it only looks narrower
		return nil
	}
	s.within = glob.Escape(name, "?[")
	return []Spec{s}
}

// matchesAt returns the matches of s that a path or a narrower glob leads to, unless it leads elsewhere too.
// To type the very path of a match beats its exclusion.
func (s Spec) matchesAt(typed Spec) []Spec {
	kept, _ := s.expand()
	all := kept
	if len(s.Exclude) > 0 {
		unexcluded := s
		unexcluded.Exclude = nil
		all, _ = unexcluded.expand()
	}
	wanted, _ := typed.expand()
	isMatch, isKept := byPhysicalPath(all), byPhysicalPath(kept)
	var picked []Spec
	for _, w := range wanted {
		location := paths.Physical(w.Location)
		match := cmp.Or(isKept[location], isMatch[location])
		switch {
		case match == nil, w.seen != nil && w.seen.wrongChoice != nil:
			return nil
		case w.Glob == nil:
			match.seen = nil // no slip in the config's glob bears on it
			picked = append(picked, *match)
		case isKept[location] != nil:
			picked = append(picked, *match)
		}
	}
	return picked
}

func byPhysicalPath(specs []Spec) map[string]*Spec {
	found := map[string]*Spec{}
	for i, s := range specs {
		found[paths.Physical(s.Location)] = &specs[i]
	}
	return found
}

// Narrowed reports whether the user picked only some of the matches of a glob.
func (s Spec) Narrowed() bool { return s.picked }

// unpicked reports whether it is certain already that the user asked for another match.
func (s Spec) unpicked() bool { return s.only != "" && !fits(s.knownWords().Fill(s.Name), s.only) }

// keepPicked drops the sources that the user did not ask for, once their names are known.
func keepPicked(specs []Spec, sources []Source) ([]Source, error) {
	names := map[string]bool{}
	var kept []Source
	for _, s := range sources {
		place := s.Place()
		name := place.Fill(place.Name)
		names[name] = true
		if place.only == "" || place.only == name {
			kept = append(kept, s)
		}
	}
	for _, s := range specs {
		if s.only != "" && !names[s.only] {
			return nil, unknownName(s.only, specs)
		}
	}
	return kept, nil
}

func unknownName(name string, specs []Spec) error {
	var known []string
	for _, s := range specs {
		matches, _ := s.expand()
		for _, match := range matches {
			known = append(known, match.knownWords().Fill(s.Name))
		}
	}
	return diag.New("no source is named %s, and there is no such path", diag.Quote(name)).
		Try("%s", diag.Suggest(name, known, "`tf-inventory check` lists the sources."))
}

// PickBackend returns the sources for a backend that the user typed: those among specs, or else a new one.
func PickBackend(specs []Spec, backend string) []Spec {
	isOther := func(s Spec) bool { return settings.Backend.In(s.Settings) != backend }
	picked := slices.DeleteFunc(slices.Clone(specs), isOther)
	if len(picked) == 0 {
		return []Spec{{}}
	}
	return picked
}

// Override returns specs without the settings that given replaces; top are those of their config. Where they
// list several workspaces of one place, a given workspace picks among them, rather than make them all the same.
func Override(specs []Spec, top, given settings.Values) []Spec {
	workspace := settings.Workspace.In(given)
	hasWorkspace := func(s Spec) bool { return workspace != "" && settings.Workspace.In(s.Settings) == workspace }
	listed := map[string]bool{} // the stacks that have a spec for the workspace
	for _, s := range specs {
		listed[s.stack()] = listed[s.stack()] || hasWorkspace(s)
	}
	var kept []Spec
	for _, s := range specs {
		if listed[s.stack()] && !hasWorkspace(s) {
			continue
		}
		if workspace != "" && !glob.Is(workspace) {
			s.oneWorkspace = glob.Is(settings.Workspace.In(s.Settings.Over(top)))
			s = s.inWorkspace(workspace)
		}
		own := s.Settings
		s.Settings = own.Unless(given)
		if row := settings.BackendConfig.Row; own.Has(row) && given.Has(row) {
			s.Settings = s.Settings.With(row, given.Completing(own).Texts(row)...)
		}
		kept = append(kept, s)
	}
	return kept
}

// stack is the same for the specs of one stack's workspaces.
func (s Spec) stack() string {
	return strings.Join(append([]string{s.Location}, settings.BackendConfig.In(s.Settings)...), "\x00")
}
