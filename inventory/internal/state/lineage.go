package state

// KeepLineage asks for the state itself even if no resource is needed, since outputs alone have no lineage.
func (n *Need) KeepLineage() {
	if n.Fields == nil {
		n.Fields = map[string]Fields{}
	}
}

// Placeholder reports whether s is the empty state that Terraform writes to a
// backend for a new workspace. Applying and destroying take more writes than one.
func (s *State) Placeholder() bool {
	return s.Format == Version4 && s.Serial <= 1 && s.Managed == 0 && len(s.Outputs) == 0
}
