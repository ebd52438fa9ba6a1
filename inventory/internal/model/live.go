package model

// A LiveReport tells what asking the cloud did to one source.
type LiveReport struct {
	Asked   []string // who answered; none if the state has nothing to ask about
	Changes []Change
}

// A Change is a way in which the cloud differs from the state.
type Change struct{ Origin, What string }
