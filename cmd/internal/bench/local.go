//go:build unix

package main

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const outputJSON = "`terraform output -json`"

const rules = `filter: try(tags.Env, "prod") != "scratch"
compose: {size: attrs.instance_type}
keyed_groups: [{key: zone, prefix: az}, {key: tags.Role, prefix: role}]
`

func (b *bench) localCases() []benchmark {
	const named = "--list --output target_nodes_ips"
	const unchecked = " --strict=false" // the outputs alone are read
	ours := func(hosts int, args string) job { return b.local(hosts, b.binary, args) }
	read := func(name string, hosts int, args string, target cost) benchmark {
		return benchmark{name, outputJSON, ours(hosts, args), b.local(hosts, "terraform", "output -json"), target}
	}
	growth := func(name, args string, status int) benchmark {
		c := benchmark{name + ", 10,000 hosts", "the same at 1,000", ours(10_000, args), ours(1_000, args), linear}
		c.subject.status, c.baseline.status = status, status
		return c
	}
	traced := func(name, args string) benchmark {
		return benchmark{name + ", 10,000 machines", "our plain `--list`", ours(10_000, args), ours(10_000, "--list"), cost{cpu: 1.5}}
	}
	ansible := func(name, variable string) benchmark {
		c := benchmark{name: "`ansible-inventory --list`, " + name, against: "our `--list` alone"}
		c.subject = b.local(10_000, "ansible-inventory", "--list -i "+b.binary)
		c.baseline = ours(10_000, "--list")
		c.subject.env = []string{variable}
		c.baseline.env = c.subject.env
		return c
	}
	return []benchmark{
		read("3 hosts, local state", 3, "--list", cost{cpu: 0.20, memory: 0.30}),
		read("10,000 hosts, named output, checked against the resources", 10_000, named, cost{cpu: 0.20, memory: 0.25}),
		read("the same, unchecked", 10_000, named+unchecked, cost{cpu: 0.12, memory: 0.15}),
		read("10,000 machines, default groups", 10_000, "--list", cost{cpu: 0.20, memory: 0.25}),
		read("the same with a filter, a compose and two keyed groups", 10_000, "--list rules.yml",
			cost{cpu: 0.35, memory: 0.35}),
		read("10,000 hosts, named output, unchecked, `--read terraform`", 10_000, named+unchecked+" --read terraform",
			cost{cpu: 1.15, memory: 1.15}),
		{
			"10,000 machines, `--read terraform`", "`terraform state pull`",
			ours(10_000, "--list --read terraform"), b.local(10_000, "terraform", "state pull"),
			cost{cpu: 1.4, memory: 1.15},
		},
		traced("`check`", "check"),
		traced("`--list` with a snapshot", "--list --snapshot snapshot.json"),
		{"100,000 machines", "our own 10,000", ours(100_000, "--list"), ours(10_000, "--list"), linear},
		growth("`guard`", "guard plan.json", 3),
		growth("`diff`", "diff --snapshot snapshot.json", 0),
		growth("`check`", "check", 0),
		growth("`export yaml`", "export yaml --to hosts.yml", 0),
		growth("`export dir --check`", "export dir --to static --check", 3),
		ansible("10,000 hosts, named output", "TF_INVENTORY_OUTPUT=target_nodes_ips"),
		ansible("10,000 machines", "TF_INVENTORY_FROM=machines"),
	}
}

// local returns a job in the folder of a stack with a local state.
func (b *bench) local(hosts int, program, args string) job {
	dir := filepath.Join(b.dir, strconv.Itoa(hosts))
	return job{dir: dir, args: append([]string{program}, strings.Fields(args)...), prepare: func() error {
		err := errors.Join(
			save(filepath.Join(dir, "terraform.tfstate"), stack(hosts).state),
			os.WriteFile(filepath.Join(dir, "rules.yml"), []byte(rules), 0o644),
		)
		if err != nil || hosts > 10_000 {
			return err
		}
		_, err = job{dir: dir, args: []string{b.binary, "snapshot", "--snapshot", "snapshot.json"}}.measure()
		return errors.Join(err, save(filepath.Join(dir, "plan.json"), stack(hosts).plan))
	}}
}
