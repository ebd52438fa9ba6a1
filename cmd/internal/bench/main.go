//go:build unix

// Command bench measures the binary against Terraform and against itself, as
// whole processes, and prints a Markdown table. Run it with `make bench`.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

func main() {
	turns := pflag.Int("turns", 5, "measured turns for each case")
	only := pflag.String("only", "", "run only the cases whose name holds this")
	tools := pflag.String("tools", ".tools", "the folder with MinIO, moto, the AWS provider and aws_ec2")
	pflag.Parse()
	if pflag.NArg() != 1 || *turns < 1 {
		log.Fatal("want the path of the binary, and at least one turn")
	}
	if err := run(pflag.Arg(0), *tools, *turns, *only); err != nil {
		log.Fatal(err)
	}
}

// A benchmark compares a job with its baseline. A target of 0 is none.
type benchmark struct {
	name, against     string
	subject, baseline job
	target            cost
}

// linear is the most that ten times the input may cost.
var linear = cost{cpu: 12, memory: 12}

// A bench is where the cases run. Each makes its files and starts its servers on first use.
type bench struct {
	dir, binary, tools string
	stops              []func() // of the servers
}

func (b *bench) close() {
	for _, stop := range slices.Backward(b.stops) {
		stop()
	}
	_ = os.RemoveAll(b.dir) // it is temporary
}

func run(binary, tools string, turns int, only string) error {
	binary, err := filepath.Abs(binary)
	if err != nil {
		return err
	}
	tools, err = filepath.Abs(tools)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "tf-inventory-bench-")
	if err != nil {
		return err
	}
	b := &bench{dir: dir, binary: binary, tools: tools}
	defer b.close()

	motoAddress, err := freeAddress()
	if err != nil {
		return err
	}

	fmt.Println("| Case | Baseline | CPU | Peak memory | Wall time |\n|---|---|---|---|---|")
	// MinIO comes last, so that its background work disturbs no other case.
	for _, c := range slices.Concat(b.localCases(), b.growthCases(), b.httpCases(), b.liveCases(motoAddress), b.s3Cases()) {
		if !strings.Contains(c.name, only) {
			continue
		}
		ours, theirs, ratio, err := compare(c.subject, c.baseline, turns)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		fmt.Printf("| %s | %s | %s | %s | %s |\n", c.name, c.against,
			cell("%.3f / %.3f s", ours.cpu, theirs.cpu, ratio.cpu, c.target.cpu),
			cell("%.0f / %.0f MiB", ours.memory, theirs.memory, ratio.memory, c.target.memory),
			cell("%.2f / %.2f s", ours.wall, theirs.wall, ratio.wall, c.target.wall))
	}
	return nil
}

func cell(format string, ours, theirs, ratio, target float64) string {
	digits := 2
	if ratio < 0.1 {
		digits = 3
	}
	text := fmt.Sprintf("**%.*f×** ("+format+")", digits, ratio, ours, theirs)
	switch {
	case target == 0:
		return text
	case ratio > target:
		return fmt.Sprintf("%s, MISSES %g×", text, target)
	}
	return fmt.Sprintf("%s, target %g×", text, target)
}
