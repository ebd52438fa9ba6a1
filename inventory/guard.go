package inventory

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/discover"
	"github.com/tfinventory/tf-inventory/inventory/internal/plan"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/terraform"
)

// A Verdict is what a plan would do to the hosts that exist before it.
type Verdict struct {
	Impacts []Impact // of the affected hosts alone, sorted by name
	Hosts   int      // how many were judged
	// Incomplete is set if the plan leaves changes for later, as with -target.
	Incomplete bool
}

// An Impact is a host that a plan would or might wipe.
type Impact struct {
	Host     string
	Groups   []string
	Action   Action
	Resource string
	Reason   string // the root cause; it holds no attribute's value
}

// An Action is what a plan does to a host.
type Action string

// The actions. A host is Unsure if the plan deletes something that could be it.
const (
	Replace Action = plan.Replace
	Destroy Action = plan.Destroy
	Unsure  Action = plan.Unsure
)

// Guard judges the plan at planPath, which is JSON, a binary plan, or "-" for
// JSON on standard input. It finds hosts as [Load] does, but in the plan: it
// reads no state. Hosts that are stopped or have no address are judged too.
func Guard(ctx context.Context, c Config, planPath string) (*Verdict, error) {
	c.Trace = true
	return bounded(ctx, c, func(ctx context.Context) (*Verdict, error) {
		s, err := c.planSource(planPath)
		if err != nil {
			return nil, err
		}
		options := c.discovery(s)
		p, err := c.readPlan(ctx, s, planPath, c.need(options))
		if err != nil {
			return nil, diag.At(s.Label, err)
		}
		return c.judge(ctx, s, p, options)
	})
}

// planSource returns the source whose settings apply to a plan.
func (c Config) planSource(planPath string) (*source, error) {
	dir := filepath.Dir(planPath)
	if len(c.Sources) > 1 && len(c.sourcesAt(dir)) != 1 {
		if dir = "."; len(c.sourcesAt(dir)) != 1 {
			return nil, diag.New("there are several sources, and a plan does not say which it is for").
				Try("Pick one with --source NAME or --source PATH, or keep the plan in its stack's folder.")
		}
	}
	s := c.newSource(c.sourceAt(dir), folderSource)
	if s.Label = planPath; planPath == stdinPath {
		s.Label = "standard input"
	}
	// Only a binary plan needs the folder, for its providers.
	for _, candidate := range []string{s.settings.Path, dir, c.givenSources()[0].Path} {
		if s.settings.Path, _ = filepath.Abs(candidate); candidate != "" && terraform.IsStack(candidate) {
			break
		}
	}
	return s, nil
}

func (c Config) readPlan(ctx context.Context, s *source, planPath string, need state.Need) (*state.Plan, error) {
	p, err := terraform.Interruptible(ctx, func() (*state.Plan, error) {
		if planPath == stdinPath {
			return state.ReadPlan(c.stdin(), need)
		}
		file, err := os.Open(planPath)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, diag.New("cannot read the plan: %v", pathErr.Err).Try("Check the path.")
		}
		defer file.Close()
		return state.ReadPlan(file, need)
	})
	if !errors.Is(err, state.ErrBinaryPlan) || planPath == stdinPath {
		return p, err
	}
	absolute, err := filepath.Abs(planPath)
	if err != nil {
		return nil, err
	}
	text, err := terraform.ShowPlan(ctx, s.settings.Path, s.settings.Binary, absolute)
	if err != nil {
		return nil, err
	}
	return state.ReadPlan(bytes.NewReader(text), need)
}

func (c Config) judge(ctx context.Context, s *source, p *state.Plan, options discover.Options) (*Verdict, error) {
	verdict := &Verdict{Incomplete: p.Incomplete}
	var err error
	s.State = p.Before
	if s.Catalog, err = discover.Hosts(p.Before, options); err != nil {
		// A stack has no hosts before its first plan, or before the plan that adds its output.
		if !plan.Deletes(p) && (diag.IsEmpty(err) || len(p.NewOutputs) > 0) {
			return verdict, nil
		}
		return nil, diag.At(s.Label, err)
	}
	judge := plan.NewJudge(p, s.Catalog)

	set, ruleOptions := *c.rules(), c.ruleOptions()
	set.OutputVars = nil // they may name other stacks' outputs, and bear on no name or group
	ruleOptions.KeepUnreachable = true
	ruleOptions.AllowEmpty = c.AllowEmpty || len(c.Sources) > 1 || !plan.Deletes(p)
	built, err := set.Build(ctx, []*rules.Source{&s.Source}, ruleOptions)
	if err != nil {
		return nil, err
	}
	inv := c.publish(built, []*source{s})
	verdict.Hosts = len(built.Hosts)
	for i, h := range built.Hosts {
		impact, affected := judge.Impact(h.Host)
		if !affected {
			continue
		}
		groups := []string{}
		for _, g := range inv.GroupsOf(inv.Hosts[i]) {
			groups = append(groups, g.Name)
		}
		slices.Sort(groups)
		verdict.Impacts = append(verdict.Impacts, Impact{h.Name, groups, Action(impact.Action), impact.Resource, impact.Reason})
	}
	return verdict, nil
}
