package cli

import (
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A liveReport is what check and explain say about asking the cloud.
type liveReport struct {
	Asked     []string     `json:"asked"`
	Changes   []liveChange `json:"changes"`
	Unvouched []string     `json:"unvouched"`
}

type liveChange struct {
	Source string `json:"source"`
	Origin string `json:"origin"`
	What   string `json:"what"`
}

// liveReportOf returns nil if no source has the setting live.
func liveReportOf(inv *model.Inventory) *liveReport {
	report := &liveReport{Asked: []string{}, Changes: []liveChange{}, Unvouched: []string{}}
	isLive := false
	for _, s := range inv.Sources {
		if s.Live == nil {
			continue
		}
		isLive = true
		report.Asked = model.Distinct(append(report.Asked, s.Live.Asked...))
		for _, change := range s.Live.Changes {
			report.Changes = append(report.Changes, liveChange{s.Label, change.Origin, change.What})
		}
	}
	if !isLive {
		return nil
	}
	for _, h := range inv.Hosts {
		if !h.Vouched {
			report.Unvouched = append(report.Unvouched, h.Name)
		}
	}
	return report
}

func (in *invocation) printLive(report *liveReport, severalSources bool) {
	if report == nil {
		return
	}
	var changes, unvouched []string
	for _, change := range report.Changes {
		line := change.Origin + ": " + change.What
		if severalSources {
			line = change.Source + ": " + line
		}
		changes = append(changes, oneLine(line))
	}
	for _, name := range report.Unvouched {
		unvouched = append(unvouched, oneLine(name))
	}
	in.section(bold, "Asked", report.Asked)
	in.section(bold, "Changed since the state", changes)
	in.section(yellow, "Not vouched for by a cloud, and so as the state has them", unvouched)
}
