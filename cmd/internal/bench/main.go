//go:build unix

// Command bench measures the binary against Terraform and against itself, as
// whole processes, and prints a Markdown table. Run it with `make bench`.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

func main() {
	turns := pflag.Int("turns", 5, "measured turns for each case")
	only := pflag.String("only", "", "run only the cases whose name holds this")
	pflag.Parse()
	if err := run(pflag.Arg(0), *turns, *only); err != nil {
		log.Fatal(err)
	}
}

// A benchmark compares a job with its baseline. A target of 0 is none.
type benchmark struct {
	name, against     string
	subject, baseline job
	target            cost
}

func run(binary string, turns int, only string) error {
	dir, err := os.MkdirTemp("", "tf-inventory-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if binary, err = filepath.Abs(binary); err != nil {
		return err
	}
	b := &bench{dir: dir, binary: binary}
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(300 * time.Millisecond)
		outputsOnly(w)
	}))
	defer backend.Close()

	fmt.Println("| Case | Baseline | CPU | Peak memory | Wall time |\n|---|---|---|---|---|")
	for _, c := range b.cases(backend.URL) {
		if !strings.Contains(c.name, only) {
			continue
		}
		ours, theirs, ratio, err := compare(c.subject, c.baseline, turns)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %s | %s | %s | %s |\n", c.name, c.against,
			cell("%.3f / %.3f s", ours.cpu, theirs.cpu, ratio.cpu, c.target.cpu),
			cell("%.0f / %.0f MiB", ours.memory, theirs.memory, ratio.memory, c.target.memory),
			cell("%.2f / %.2f s", ours.wall, theirs.wall, ratio.wall, c.target.wall))
	}
	return nil
}

func cell(format string, ours, theirs, ratio, target float64) string {
	text := fmt.Sprintf("**%.2f×** ("+format+")", ratio, ours, theirs)
	switch {
	case target == 0:
		return text
	case ratio > target:
		return fmt.Sprintf("%s, MISSES %g×", text, target)
	}
	return fmt.Sprintf("%s, target %g×", text, target)
}

// outputsOnly is a state that init accepts without installing a provider.
func outputsOnly(w io.Writer) {
	fmt.Fprint(w, `{"version":4,"terraform_version":"1.11.0","serial":1,"lineage":"x","outputs":{"ips":{"type":["map","string"],"value":`)
	stack(3).ips(w, host.address)
	fmt.Fprint(w, "}}}")
}

type bench struct{ dir, binary string }

const rules = `filter: try(tags.Env, "prod") != "scratch"
compose: {size: attrs.instance_type}
keyed_groups: [{key: zone, prefix: az}, {key: tags.Role, prefix: role}]
`

func (b *bench) cases(backend string) []benchmark {
	ours := func(hosts int, args string) job { return b.in(hosts, b.binary, args) }
	output := func(hosts int) job { return b.in(hosts, "terraform", "output -json") }
	const named, outputJSON, small = "--list --output target_nodes_ips", "`terraform output -json`", "the same at 1,000"
	growth := func(name, args string, status int) benchmark {
		c := benchmark{name + ", 10,000 hosts", small, ours(10_000, args), ours(1_000, args), cost{cpu: 12, memory: 12}}
		c.subject.status, c.baseline.status = status, status
		return c
	}
	ansible := func(hosts int, name, variable string) benchmark {
		c := benchmark{name: "`ansible-inventory --list`, " + name, against: "our `--list` alone"}
		c.subject, c.baseline = b.in(hosts, "ansible-inventory", "--list -i "+b.binary), ours(hosts, "--list")
		c.subject.env = []string{variable}
		c.baseline.env = c.subject.env
		return c
	}
	return []benchmark{
		{"3 hosts, local state", outputJSON, ours(3, "--list"), output(3), cost{cpu: 0.15, memory: 0.30}},
		{"10,000 hosts, named output", outputJSON, ours(10_000, named), output(10_000), cost{cpu: 0.12, memory: 0.15}},
		{"10,000 machines, default groups", outputJSON, ours(10_000, "--list"), output(10_000), cost{cpu: 0.25, memory: 0.25}},
		{"the same with a filter, a compose and two keyed groups", outputJSON, ours(10_000, "--list rules.yml"), output(10_000), cost{cpu: 0.35, memory: 0.35}},
		{"10,000 hosts, named output, `--read terraform`", outputJSON, ours(10_000, named+" --read terraform"), output(10_000), cost{cpu: 1.15, memory: 1.15}},
		{"10,000 machines, `--read terraform`", "`terraform state pull`", ours(10_000, "--list --read terraform"), b.in(10_000, "terraform", "state pull"), cost{cpu: 1.4, memory: 1.15}},
		{"100,000 machines", "our own 10,000", ours(100_000, "--list"), ours(10_000, "--list"), cost{cpu: 12, memory: 12}},
		{"8 stacks on an http backend with 300 ms of delay", "one such stack", b.remote(backend, 8), b.remote(backend, 1), cost{wall: 2}},
		growth("`guard`", "guard plan.json", 3),
		growth("`diff`", "diff --snapshot snapshot.json", 0),
		growth("`check`", "check", 0),
		growth("`export yaml`", "export yaml --to hosts.yml", 0),
		growth("`export dir --check`", "export dir --to static --check", 3),
		ansible(10_000, "10,000 hosts, named output", "TF_INVENTORY_OUTPUT=target_nodes_ips"),
		ansible(10_000, "10,000 machines", "TF_INVENTORY_FROM=machines"),
	}
}

// in returns a job in the folder of a stack, which is generated on first use.
func (b *bench) in(hosts int, program, args string) job {
	dir := filepath.Join(b.dir, strconv.Itoa(hosts))
	return job{dir: dir, args: append([]string{program}, strings.Fields(args)...), before: func() error {
		if _, err := os.Stat(dir); err == nil {
			return nil
		}
		err := errors.Join(save(filepath.Join(dir, "terraform.tfstate"), stack(hosts).state), os.WriteFile(filepath.Join(dir, "rules.yml"), []byte(rules), 0o644))
		if err != nil || hosts > 10_000 {
			return err
		}
		_, err = job{dir: dir, args: []string{b.binary, "snapshot", "--snapshot", "snapshot.json"}}.measure()
		return errors.Join(err, save(filepath.Join(dir, "plan.json"), stack(hosts).plan))
	}}
}

// remote returns a job that reads some stacks from the backend.
func (b *bench) remote(backend string, stacks int) job {
	dir := filepath.Join(b.dir, "remote"+strconv.Itoa(stacks))
	return job{dir: dir, args: []string{b.binary, "--list"}, before: func() error {
		if os.Mkdir(dir, 0o755) != nil {
			return nil
		}
		err := os.WriteFile(filepath.Join(dir, ".tf-inventory.yml"), []byte(`sources: [{path: "s*", prefix: "{folder}-"}]`), 0o644)
		for i := 0; i < stacks && err == nil; i++ {
			folder := filepath.Join(dir, "s"+strconv.Itoa(i))
			source := fmt.Appendf(nil, "terraform {\n  backend \"http\" { address = %q }\n}\n", backend)
			if err = errors.Join(os.Mkdir(folder, 0o755), os.WriteFile(filepath.Join(folder, "main.tf"), source, 0o644)); err == nil {
				_, err = job{dir: folder, args: []string{"terraform", "init"}}.measure()
			}
		}
		return err
	}}
}
