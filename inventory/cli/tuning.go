package cli

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
)

// tuneGC suits a run that keeps most of what it allocates: the collector finds little, so it
// starts late and runs less often, until the input nears its limits. Go's compiler does the same.
func tuneGC() {
	const (
		untilFirstCycle = 1400 // of the runtime's least heap, so 56 MiB
		fromThenOn      = 150
	)
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(untilFirstCycle)
		// Nothing refers to this object, so the first cycle frees it.
		runtime.AddCleanup(new([16]byte), func(percent int) { debug.SetGCPercent(percent) }, fromThenOn)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(700 << 20)
	}
}

// tuneCores has one state that Terraform is told to read, read on one core. On a second one
// the collector would spin for as long as terraform-exec takes to grow its buffer.
func tuneCores(r inventory.Request) {
	if r.ReadsOneState() && settings.Read.In(r.Settings) == settings.ReadTerraform && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
}
