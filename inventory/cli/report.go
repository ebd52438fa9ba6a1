package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A provenance is the part that the reports of check and explain share.
type provenance struct {
	Config  string         `json:"config"` // "" if none is in use
	Sources []sourceReport `json:"sources"`
	LeftOut []omission     `json:"left_out"`
	Doubts  []finding      `json:"doubts"`
	Notes   []finding      `json:"notes"`
	Live    *liveReport    `json:"live,omitempty"`
}

type sourceReport struct {
	Source    string `json:"source"`
	Workspace string `json:"workspace"`
	Location  string `json:"location"`
	Lineage   string `json:"lineage,omitempty"`
	Serial    *int64 `json:"serial,omitempty"`
	Read      string `json:"read"`
	Rule      string `json:"rule"`
	Hosts     int    `json:"hosts"`
}

type omission struct {
	Source string `json:"source"`
	What   string `json:"what"`
	Why    string `json:"why"`
}

type finding struct {
	Where string `json:"where"`
	What  string `json:"what"`
	Fix   string `json:"fix"`
}

func (in *invocation) provenanceOf(inv *model.Inventory) provenance {
	p := provenance{Config: in.request.Path, LeftOut: []omission{}, Doubts: findings(inv.Doubts), Notes: findings(inv.Notes)}
	p.Live = liveReportOf(inv)
	for _, s := range inv.Sources {
		report := sourceReport{Source: s.Label, Workspace: s.Workspace, Location: s.Location, Lineage: s.Lineage, Read: s.How, Rule: s.Rule}
		if s.Lineage != "" {
			report.Serial = &s.Serial
		}
		p.Sources = append(p.Sources, report)
		for _, o := range s.LeftOut {
			p.LeftOut = append(p.LeftOut, omission{s.Label, o.What, o.Why})
		}
	}
	for _, h := range inv.Hosts {
		p.Sources[h.Source].Hosts++
	}
	return p
}

func findings(problems diag.List) []finding {
	list := make([]finding, len(problems))
	for i, p := range problems {
		list[i] = finding{p.Where, p.What, p.Fix}
	}
	return list
}

func (in *invocation) problemSection(s style, title string, problems diag.List) {
	shown := min(len(problems), maxListed) // the last one shown must have its next step
	in.section(s, title, slices.Concat(problems[:shown].Paragraphs(), problems[shown:].Paragraphs()))
}

// printProvenance leaves out the doubts that were shown already, as failures.
func (in *invocation) printProvenance(inv *model.Inventory, failures diag.List) {
	shown := map[diag.Problem]bool{}
	for _, failure := range failures {
		shown[failure] = true
	}
	in.problemSection(yellow, "Doubts", slices.DeleteFunc(slices.Clone(inv.Doubts), func(d diag.Problem) bool { return shown[d] }))
	p := in.provenanceOf(inv)
	var sources, leftOut []string
	for _, s := range p.Sources {
		line := oneLine(s.Source)
		if !strings.HasPrefix(s.Source, s.Location) {
			line += "\n  at:    " + oneLine(s.Location)
		}
		line += "\n  read:  " + s.Read
		if s.Serial != nil {
			line += fmt.Sprintf("\n  state: lineage %s, serial %d", oneLine(s.Lineage), *s.Serial)
		}
		if s.Rule != "" {
			line += "\n  hosts: " + oneLine(s.Rule)
		}
		sources = append(sources, line)
	}
	for _, o := range p.LeftOut {
		line := o.What + ": " + o.Why
		if len(p.Sources) > 1 {
			line = o.Source + ": " + line
		}
		leftOut = append(leftOut, oneLine(line))
	}
	if p.Config != "" {
		in.printf("")
		in.headline(bold, "Config", ": %s", oneLine(p.Config))
	}
	in.section(bold, "Sources", sources)
	in.printLive(p.Live, len(p.Sources) > 1)
	in.section(yellow, "Left out", leftOut)
	in.problemSection(yellow, "Notes", inv.Notes)
}
