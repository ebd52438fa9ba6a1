package configure

import (
	"slices"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/ask"
)

// The real Ansible's accounts are tested in testdata/scripts. These are the ones that end early.
func TestWhatAnsibleDoesNotSayCountsAgainstAHost(t *testing.T) {
	hosts := []string{"db", "web"}
	opening := []ask.Event{{Playbook: &ask.PlaybookStart{Plays: 2}}, {Play: &ask.PlayStart{Hosts: hosts}}}
	then := func(events ...ask.Event) []ask.Event { return slices.Concat(opening, events) }
	firstEnds := ask.Event{Batch: &ask.BatchEnd{Hosts: hosts}}
	onDB := ask.PlannedPlay{Hosts: []string{"db"}}

	for name, c := range map[string]struct {
		second  ask.PlannedPlay
		events  []ask.Event
		through []string
	}{
		"no event":                {onDB, nil, nil},
		"a batch that never ends": {onDB, then(), nil},
		"a play that never began": {onDB, then(firstEnds), []string{"web"}},
		"with a template":         {ask.PlannedPlay{Templated: true}, then(firstEnds), nil},
		"with a group to be made": {ask.PlannedPlay{Warnings: []string{"no match"}}, then(firstEnds), nil},
		"after groups changed":    {onDB, then(ask.Event{Batch: &ask.BatchEnd{Hosts: hosts, Regrouped: true}}), nil},
		"in a file that grew":     {onDB, []ask.Event{{Playbook: &ask.PlaybookStart{Plays: 3}}, opening[1], firstEnds}, nil},
		"a play that names fewer": {onDB, then(firstEnds, ask.Event{Play: &ask.PlayStart{Index: 1}}), hosts},
		"a play that names more":  {onDB, then(firstEnds, ask.Event{Play: &ask.PlayStart{Index: 1, Hosts: hosts}}), nil},
	} {
		t.Run(name, func(t *testing.T) {
			plan := &ask.Plan{Playbooks: []ask.PlannedPlaybook{{Plays: []ask.PlannedPlay{{Hosts: hosts}, c.second}}}}
			verdicts := outcomeOf(&ask.Account{Plan: plan, Events: c.events}).verdicts(hosts)
			for _, host := range hosts {
				if through := verdicts[host] == ""; through != slices.Contains(c.through, host) {
					t.Errorf("%s: got %q", host, verdicts[host])
				}
			}
		})
	}
}

func TestOnlyAWholeRunRecords(t *testing.T) {
	all := []string{"all"}
	if option := partial(ask.Options{Tags: all, Subset: "web"}); option != "" {
		t.Errorf("a whole run is taken for one with %s", option)
	}
	for _, options := range []ask.Options{
		{}, {Tags: []string{"all", "never"}}, {Tags: all, SkipTags: []string{"slow"}},
		{Tags: all, Check: true}, {Tags: all, Step: true}, {Tags: all, StartAtTask: "second"},
		{Tags: all, ListHosts: true}, {Tags: all, ListTasks: true}, {Tags: all, ListTags: true}, {Tags: all, Syntax: true},
	} {
		if partial(options) == "" {
			t.Errorf("%+v would be recorded", options)
		}
	}
}
