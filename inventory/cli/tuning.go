package cli

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/tfinventory/tf-inventory/inventory/internal/pipeline"
)

// tuneGC suits a run that keeps most of what it allocates: the collector finds
// little, so it runs less often, until the input nears its limits.
func tuneGC() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(150)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(700 << 20)
	}
}

// tuneCores has one state that comes from a binary read on one core. On a second one the collector
// would spin for as long as terraform-exec takes to grow its buffer, and that is most of our cost.
func tuneCores(r *pipeline.Request) {
	if r.ReadsOneState() && os.Getenv("GOMAXPROCS") == "" {
		r.BeforeBinary = func() { runtime.GOMAXPROCS(1) }
	}
}
