package configure

import (
	"fmt"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
)

// lists reports whether a run starts no play at all.
func lists(o ask.Options) bool { return o.ListHosts || o.ListTasks || o.ListTags || o.Syntax }

// partial names the option by which a run does less than the playbooks say, or returns "".
func partial(o ask.Options) string {
	switch {
	case o.Check:
		return "--check"
	case lists(o):
		return "--syntax-check or a --list-… flag"
	case o.Step:
		return "--step"
	case o.StartAtTask != "":
		return "--start-at-task"
	case !slices.Equal(o.Tags, []string{"all"}):
		return "--tags"
	case len(o.SkipTags) > 0:
		return "--skip-tags"
	}
	return ""
}

// A play is a planned one, and what became of it.
type play struct {
	ask.PlannedPlay
	label   string
	started bool
	// outcomes has each host for which the play came to an end: "", or what kept it from getting through.
	outcomes map[string]string
}

// An outcome is what became of a run.
type outcome struct {
	books [][]*play
	// unplanned is set if a play that never started might have named other hosts than in the plan.
	unplanned bool
	// unnamed is what to say of a host that is in no play.
	unnamed string
}

// outcomeOf replays an account that has a plan.
func outcomeOf(account *ask.Account) *outcome {
	o := &outcome{unnamed: "no play names it"}
	if account.Plan.Options.Subset != "" {
		o.unnamed += ", or Ansible's own --limit leaves it out"
	}
	for _, book := range account.Plan.Playbooks {
		o.books = append(o.books, playsOf(book))
	}
	book := -1
	var current *play
	for _, event := range account.Events {
		switch {
		case event.Playbook != nil:
			book++
			if count := event.Playbook.Plays; count != len(o.books[book]) { // an earlier playbook has changed it
				o.unplanned = true
				o.books[book] = playsOf(ask.PlannedPlaybook{Name: account.Plan.Playbooks[book].Name, Plays: make([]ask.PlannedPlay, count)})
			}
		case event.Play != nil:
			current = o.books[book][event.Play.Index]
			current.started, current.Hosts = true, event.Play.Hosts
		case event.Batch != nil:
			current.endBatch(event.Batch)
			o.unplanned = o.unplanned || event.Batch.Regrouped
		}
	}
	return o
}

func playsOf(book ask.PlannedPlaybook) (plays []*play) {
	for i, planned := range book.Plays {
		plays = append(plays, &play{PlannedPlay: planned, label: fmt.Sprintf("%s, play %d", book.Name, i+1), outcomes: map[string]string{}})
	}
	return plays
}

// endBatch takes a host's own end_host or end_play for the playbook's word that it is done.
func (p *play) endBatch(batch *ask.BatchEnd) {
	set := func(hosts []string, what string) {
		for _, host := range hosts {
			p.outcomes[host] = what
		}
	}
	set(batch.Hosts, "")
	set(batch.CutShort, "was cut short by another host's end_play or end_batch in")
	set(batch.Stopped, "was stopped by a failure in")
	set(batch.Failed, "failed in")
	set(batch.Unreachable, "was unreachable in")
}

// verdicts returns, for each of the hosts, "" if it got through every play that names it, and else the first reason why not.
// A play that never started counts against every host that it might have named.
func (o *outcome) verdicts(hosts []string) map[string]string {
	named, reasons := map[string]bool{}, map[string]string{}
	blame := func(host, what string, p *play) {
		if reasons[host] == "" {
			reasons[host] = what + " " + p.label
		}
	}
	for _, p := range slices.Concat(o.books...) {
		for _, host := range p.Hosts {
			named[host] = true
			if _, ended := p.outcomes[host]; !ended {
				blame(host, "did not finish", p)
			}
		}
		for host, what := range p.outcomes {
			if what != "" {
				blame(host, what, p)
			}
		}
		if !p.started && (o.unplanned || p.Templated || len(p.Warnings) > 0) {
			for _, host := range hosts {
				blame(host, "might have been named by a play that never started:", p)
			}
		}
	}
	verdicts := map[string]string{}
	for _, host := range hosts {
		verdicts[host] = reasons[host]
		if !named[host] && reasons[host] == "" {
			verdicts[host] = o.unnamed
		}
	}
	return verdicts
}
