package source

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/settings"
)

// Pick returns the sources that the user typed. One that is among specs, by name
// or by location, keeps its settings.
func Pick(specs []Spec, typed []string) []Spec {
	var picked []Spec
	for _, word := range typed {
		location := Spec{Location: word}.MapPath(absolute)
		before := len(picked)
		for _, s := range specs {
			switch {
			case s.Name == word:
				picked = append(picked, s)
			case s.Location == location, s.kind().onDisk && matchesGlob(s.Location, location):
				s.Location = location
				picked = append(picked, s)
			}
		}
		if len(picked) == before {
			picked = append(picked, Spec{Location: word})
		}
	}
	return picked
}

// PickBackend returns the sources for a backend that the user typed: those among specs, or else a new one.
func PickBackend(specs []Spec, backend string) []Spec {
	picked := slices.DeleteFunc(slices.Clone(specs), func(s Spec) bool { return settings.Backend.In(s.Settings) != backend })
	if len(picked) == 0 {
		return []Spec{{}}
	}
	return picked
}

// Override returns specs without the settings that given replaces. Where they list
// several workspaces of one place, a given workspace picks among them, rather than make them all the same.
func Override(specs []Spec, given settings.Values) []Spec {
	workspace := settings.Workspace.In(given)
	hasWorkspace := func(s Spec) bool { return workspace != "" && settings.Workspace.In(s.Settings) == workspace }
	var kept []Spec
	for _, s := range specs {
		siblingHasIt := slices.ContainsFunc(specs, func(other Spec) bool { return sameStack(s, other) && hasWorkspace(other) })
		if hasWorkspace(s) || !siblingHasIt {
			s.Settings = s.Settings.Unless(given)
			kept = append(kept, s)
		}
	}
	return kept
}

func sameStack(a, b Spec) bool {
	return a.Location == b.Location && slices.Equal(settings.BackendConfig.In(a.Settings), settings.BackendConfig.In(b.Settings))
}

// ForFolder returns the source whose settings apply to hosts that come from dir
// by another way than a read: the only one in dir, or else the only one at all.
func ForFolder(specs []Spec, given settings.Values, dir string) (Spec, bool) {
	var there []Spec
	for _, s := range specs {
		expanded, _ := s.expand() // one that is missing is not there
		there = append(there, slices.DeleteFunc(expanded, func(s Spec) bool { return s.Location != absolute(dir) })...)
	}
	// Workspaces share a folder.
	if workspace := chosenWorkspace(given); len(there) > 1 && workspace != "" {
		there = slices.DeleteFunc(there, func(s Spec) bool { return settings.Workspace.In(s.Settings) != workspace })
	}
	switch {
	case len(there) == 1:
		return there[0], true
	case len(specs) == 1:
		return specs[0], true
	}
	return Spec{}, false
}
