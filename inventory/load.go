package inventory

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tfinventory/tf-inventory/inventory/internal/address"
	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/discover"
	"github.com/tfinventory/tf-inventory/inventory/internal/machine"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/rules"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
	"github.com/tfinventory/tf-inventory/inventory/internal/terraform"
	"github.com/tfinventory/tf-inventory/inventory/internal/tie"
	"github.com/tfinventory/tf-inventory/inventory/internal/value"
)

// maxParallelReads is above the number of cores of most machines: a read mostly waits for its backend.
const maxParallelReads = 8

// Load reads the sources and builds the inventory. If any source fails, so does
// Load, with an [*Error] that lists every problem found.
func Load(ctx context.Context, c Config) (*Inventory, error) {
	return bounded(ctx, c, c.load)
}

// bounded runs a job on valid settings, within the time-out.
func bounded[T any](ctx context.Context, c Config, job func(context.Context) (T, error)) (result T, err error) {
	if err := c.Validate(); err != nil {
		return result, err
	}
	timeout := cmp.Or(c.Timeout, DefaultTimeout)
	timed, cancel := context.WithTimeoutCause(ctx, timeout, diag.New("timed out after %v", timeout).
		Try("Check that the backend is reachable and that nothing waits for input, or raise --timeout."))
	defer cancel()
	switch result, err = job(timed); {
	case err == nil:
		return result, nil
	case errors.Is(ctx.Err(), context.Canceled):
		err = diag.New("interrupted")
	}
	var nothing T
	return nothing, &Error{Problems: exportProblems(diag.From(err)), cause: timed.Err()}
}

func (c Config) load(ctx context.Context) (*Inventory, error) {
	sources, err := c.openSources(ctx)
	if err != nil {
		return nil, err
	}
	entry := c.cacheEntry(sources)
	if inv := c.cached(entry); inv != nil {
		return inv, nil
	}
	readErr := forEach(sources, func(s *source) error {
		options := c.discovery(s)
		if err := c.read(ctx, s, c.need(options)); err != nil {
			return err
		}
		return c.find(s, options)
	})
	inv, err := c.build(ctx, sources, readErr)
	store(entry, inv)
	return inv, err
}

// forEach runs a job for each source, some at a time, and reports the problems in the order of the sources.
func forEach(sources []*source, job func(*source) error) error {
	errs := make([]error, len(sources))
	var group errgroup.Group
	group.SetLimit(maxParallelReads)
	for i, s := range sources {
		group.Go(func() error {
			defer func() {
				if cause := recover(); cause != nil { // a crash would let Ansible run on nothing
					errs[i] = fmt.Errorf("internal error: %v", cause)
				}
			}()
			errs[i] = job(s)
			return nil
		})
	}
	_ = group.Wait() // one failure must not hide the others
	var problems diag.List
	for i, s := range sources {
		problems.Add(diag.At(s.Label, errs[i]))
	}
	return problems.Err()
}

// openSources makes every check that needs no process.
func (c Config) openSources(ctx context.Context) ([]*source, error) {
	sources, err := c.sources()
	problems := diag.From(err)
	problems.Add(forEach(sources, func(s *source) (err error) {
		given := s.settings
		if (s.kind == fileSource || s.kind == stdinSource) && given.Workspace != "" {
			return diag.New("a saved state has no workspaces, so the workspace %s cannot be read from it", diag.Quote(given.Workspace)).
				Try("Give the stack's folder as the source, or drop the workspace setting.")
		}
		if s.kind != folderSource {
			return nil
		}
		options := terraform.Options{Workspace: given.Workspace, Binary: given.Binary, NeverDirect: c.AlwaysTerraform}
		if s.stack, err = terraform.Open(ctx, given.Path, options); err != nil {
			return err
		}
		if s.Workspace = s.stack.Workspace; s.Workspace != terraform.DefaultWorkspace {
			s.Label += " (workspace " + diag.Clip(s.Workspace, 100) + ")"
		}
		return s.stack.CheckIdle()
	}))
	return sources, problems.Err()
}

func (c Config) discovery(s *source) discover.Options {
	order, _ := address.ParseOrder(c.Address) // Validate has seen it
	return discover.Options{
		Outputs: s.settings.Outputs, From: s.settings.From, Order: order, Taught: c.rules().Describers(),
		Attributes: c.rules().Attributes(), AllowEmpty: c.AllowEmpty, TrustTemplates: c.TrustTemplates,
	}
}

// need asks for as little of the state as will do.
func (c Config) need(options discover.Options) state.Need {
	var need state.Need
	options.Require(&need)
	if c.Trace || c.rules().ReadMachines() {
		options.RequireMachines(&need)
	}
	if c.Trace {
		need.Clues, need.Described = tie.Clues, map[string]bool{}
		for _, resourceType := range machine.Types() {
			need.Described[resourceType] = true
		}
	}
	return need
}

func (c Config) stdin() io.Reader {
	if c.Stdin == nil {
		return os.Stdin
	}
	return c.Stdin
}

func (c Config) read(ctx context.Context, s *source, need state.Need) (err error) {
	switch s.kind {
	case folderSource:
		s.State, s.how, err = s.stack.Read(ctx, need)
		return err
	case fileSource:
		s.State, err = terraform.ReadFile(ctx, s.settings.Path, need)
	case stdinSource:
		s.State, err = terraform.Interruptible(ctx, func() (*state.State, error) { return state.Read(c.stdin(), need) })
	case valueSource:
		if _, err := value.ParseJSON(c.Value); err != nil {
			return diag.New("the value is empty or is not JSON").Try("Pass it through jsonencode(), or unset the variable.")
		}
		s.State, err = state.Read(bytes.NewReader(c.Value), need)
	}
	if err == nil {
		s.how = "saved as " + string(s.State.Format)
	}
	return err
}

func (c Config) find(s *source, options discover.Options) (err error) {
	s.Catalog, err = discover.Hosts(s.State, options)
	fromEntry := func(h *model.Host) bool { return h.Machine == nil }
	if c.Trace || c.rules().ReadMachines() && slices.ContainsFunc(s.Catalog.Hosts, fromEntry) {
		tie.Hosts(s.State, s.Catalog, tie.Context{})
	}
	return err
}

// build runs the rules even after a failure, on what was sound, so that one run reports all.
func (c Config) build(ctx context.Context, sources []*source, earlier error) (*Inventory, error) {
	set := *c.rules()
	var found []*rules.Source
	for _, s := range sources {
		if s.Catalog != nil {
			found = append(found, &s.Source)
		}
	}
	options := c.ruleOptions()
	if earlier != nil { // what is missing now may be missing only because of that
		options.AllowEmpty, set.OutputVars = true, nil
	}
	problems := diag.From(earlier)
	if ctx.Err() != nil && earlier != nil {
		return nil, problems
	}
	built, err := set.Build(ctx, found, options)
	if problems.Add(err); len(problems) > 0 {
		return nil, problems
	}
	return c.publish(built, sources), nil
}
