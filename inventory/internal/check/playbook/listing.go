package playbook

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

// A Listing is Ansible's answer.
type Listing struct {
	Plays []Play
	// Unmatched are the terms of patterns that match no group and no host.
	Unmatched []string
	// OutOfRange is a term such as web[3] whose subscript ended the listing. Then there are no plays.
	OutOfRange string
	// Groups and Hosts are those of all sources.
	Groups, Hosts []string
}

// A Play is one play of a playbook, or of one that it imports.
type Play struct {
	Playbook string
	Number   int // from 1 in each playbook
	Name     string
	Pattern  string
	Hosts    int
}

// Label names the play for a message.
func (p Play) Label() string {
	label := fmt.Sprintf("%s, play %d", p.Playbook, p.Number)
	if p.Name != p.Pattern {
		label += " " + diag.Quote(p.Name)
	}
	return label
}

func parseListing(stdout, stderr string) (*Listing, error) {
	entry := regexp.MustCompile(`(?ms)^playbook: ([^\n]*)$|^  play #(\d+) \((.*?)\): (.*?)\tTAGS: .*?^    hosts \((\d+)\):$`)
	var plays []Play
	playbook := ""
	for _, m := range entry.FindAllStringSubmatch(stdout, -1) {
		if m[1] != "" {
			playbook = m[1]
			continue
		}
		number, _ := strconv.Atoi(m[2])
		hosts, _ := strconv.Atoi(m[5])
		plays = append(plays, Play{Playbook: playbook, Number: number, Pattern: m[3], Name: m[4], Hosts: hosts})
	}

	unreadable := diag.New("cannot understand what ansible-playbook --list-hosts printed").
		Try("Report this, with the version that `ansible-playbook --version` shows.")
	if len(plays) < 2 {
		return nil, unreadable
	}
	probe := plays[len(plays)-1]
	var names struct{ Groups, Hosts []string }
	if json.Unmarshal([]byte(strings.TrimPrefix(probe.Name, "names ")), &names) != nil {
		return nil, unreadable
	}
	return &Listing{Plays: plays[:len(plays)-1], Unmatched: unmatched(stderr), Groups: names.Groups, Hosts: names.Hosts}, nil
}

// unmatched reads Ansible's warnings. Before 2.19 it folds them, at spaces and inside names alike.
func unmatched(stderr string) []string {
	warning := regexp.MustCompile(`(?m)^\[WARNING\]: Could not match supplied host pattern, ignoring:\s(.*(?:\n[^[\n].*)*)`)
	stderr, _, _ = strings.Cut(stderr, "\nERROR! ")
	var terms []string
	for _, m := range warning.FindAllStringSubmatch(stderr, -1) {
		terms = append(terms, strings.TrimSpace(strings.ReplaceAll(m[1], "\n", "")))
	}
	return terms
}
