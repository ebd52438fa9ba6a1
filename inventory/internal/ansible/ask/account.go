package ask

// An Account is what Ansible told of a run. It may end anywhere, as the run may.
type Account struct {
	Status int
	Plan   *Plan // nil if Ansible ended before it had read the playbooks
	Events []Event
}

// A Plan is what Ansible is about to do.
type Plan struct {
	Options   Options
	Playbooks []PlannedPlaybook
	// Groups and Hosts are those of all inventories.
	Groups, Hosts []string
	// Connections says how a play connects to each host, with nil if that is not known yet.
	// A host to which no play connects is missing.
	Connections map[string]*Connection
}

// Options are as Ansible took them from its flags, however spelt, from ansible.cfg and from the environment.
type Options struct {
	Check, Step                            bool
	ListHosts, ListTasks, ListTags, Syntax bool
	Subset                                 string // --limit
	Tags                                   []string
	SkipTags                               []string `json:"skip_tags"`
	StartAtTask                            string   `json:"start_at_task"`
}

// A PlannedPlaybook is a file on the command line. Its plays include those that it imports.
type PlannedPlaybook struct {
	Name  string
	Plays []PlannedPlay
}

// A PlannedPlay is a play as it stands before the first task.
type PlannedPlay struct {
	Name, Pattern string
	// Templated is set if the pattern depends on variables, and Unknown if one has no value yet. It then counts as "all".
	Templated, Unknown bool
	// Matches counts the hosts of the pattern. Hosts are those that Ansible's own --limit leaves.
	Matches int
	Hosts   []string
	// Warnings and Error are what Ansible has against the pattern.
	Warnings []string
	Error    string
}

// An Event has one of its fields set.
type Event struct {
	Plan     *Plan
	Playbook *PlaybookStart
	Play     *PlayStart
	Batch    *BatchEnd
}

// A PlaybookStart is that of the next file on the command line.
type PlaybookStart struct{ Plays int }

// A PlayStart has the hosts of all the play's batches, also those that have failed already.
type PlayStart struct {
	Index int // in the playbook that started last
	Hosts []string
}

// A BatchEnd tells that the play that started last has no more tasks for some of its hosts. Without serial, that is all.
type BatchEnd struct {
	Hosts []string
	// Failed had a failure that was neither ignored nor rescued.
	Failed []string
	// Unreachable missed a task, even if the play ignores that.
	Unreachable []string
	// Stopped count as failed, as they may for another host's failure.
	Stopped []string
	// CutShort had more to do when another host ran end_play or end_batch.
	CutShort []string `json:"cut_short"`
	// Regrouped is set if the groups are no longer those of the plan.
	Regrouped bool
}
