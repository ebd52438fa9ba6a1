package inventory

import (
	"context"

	"github.com/tfinventory/tf-inventory/inventory/internal/guard"
	"github.com/tfinventory/tf-inventory/inventory/internal/pipeline"
)

// A Verdict is what a plan would do to the hosts that exist before it.
type Verdict struct {
	Impacts []Impact // of the affected hosts alone, sorted by name
	Hosts   int      // how many were judged
	// Incomplete is set if the plan shows that it leaves changes for later, as with -target.
	Incomplete bool
	// Doubts are those of [Inventory.Doubts], and one for each machine or scaling group that the
	// plan may wipe and that is no host.
	Doubts []Problem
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

// The actions. More may be added.
const (
	Replace Action = guard.Replace // a new machine, a new boot disk or a reinstalled OS
	Destroy Action = guard.Destroy
	Disk    Action = guard.Disk   // a volume that is attached to the host is deleted
	Unsure  Action = guard.Unsure // the plan may wipe the host, or wipes something that could be it
)

// Guard judges the plan at planPath, which is JSON, a binary plan, or "-" for
// JSON on standard input. It finds hosts as [Load] does, but in the plan: it
// reads no state. Hosts that are stopped or have no address are judged too.
//
// If the config is strict, doubts are also an error, which comes with the verdict.
func Guard(ctx context.Context, c Config, planPath string) (*Verdict, error) {
	r, err := c.request()
	if err != nil {
		return nil, err
	}
	judged, err := pipeline.Guard(ctx, r, planPath)
	if err != nil {
		return nil, publishError(err)
	}
	return &Verdict{
		Impacts:    each(judged.Hosts, publishImpact),
		Hosts:      len(judged.Inventory.Hosts),
		Incomplete: judged.Incomplete,
		Doubts:     each(judged.Doubts(), publishProblem),
	}, publishError(r.Strictly(judged.Inventory))
}

func publishImpact(i guard.HostImpact) Impact {
	return Impact{i.Host, i.Groups, Action(i.Action), i.Resource, i.Reason}
}
