//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// growthCases feed the binary inputs that are large in one way only.
func (b *bench) growthCases() []benchmark {
	grow := func(name string, n, status int, args string, files func(dir string, n int) error) benchmark {
		sized := func(n int) job {
			dir := filepath.Join(b.dir, fmt.Sprintf("%x-%d", name, n))
			command := append([]string{b.binary}, strings.Fields(args)...)
			return job{dir: dir, args: command, status: status, prepare: func() error { return files(dir, n) }}
		}
		return benchmark{name, "a tenth of them", sized(n), sized(n / 10), linear}
	}
	return []benchmark{
		grow("`lookup` in an output, 10,000 hosts", 10_000, 0, "--list", withRule(`compose: {zone: 'lookup(outputs.zones, name, "none")'}`)),
		grow("`contains` on an output, 10,000 hosts", 10_000, 0, "--list", withRule(`groups: {listed: 'contains(outputs.names, name)'}`)),
		grow("40,000 outputs", 40_000, 0, "--list --output *_ip", manyOutputs),
		grow("`guard`, one output that refers to 5,000 resource blocks", 5_000, 3, "guard plan.json", manyBlocks),
		grow("200 units under a glob, 50 machines each", 200, 0, "--list", manyUnits),
		grow("1,000 stacks behind an outside jump host", 1_000, 0, "--list --jump gate.example.test", manyStacks),
		grow("3,000 local workspaces", 3_000, 0, "--list --workspace w*", manyWorkspaces),
		grow("INI text, a list of 200,000 items", 200_000, 0, "--list", withText("w\n[all:vars]\na=[", "%d,", "]")),
		grow("INI text, 100,000 variables of one group", 100_000, 0, "--list", withText("w\n[all:vars]\n", "v%07d=1\n", "")),
		grow("INI text, one host on 100,000 lines", 100_000, 0, "--list", withText("", "w v%07d=1\n", "")),
		grow("YAML text, 200,000 items on one line", 200_000, 0, "--list", withText(`all: {hosts: {w: }, vars: {a: ["! "`, ",%d", "]}}")),
	}
}

func withRule(rule string) func(dir string, hosts int) error {
	return func(dir string, hosts int) error {
		state := func(w io.Writer) {
			fmt.Fprint(w, stateHead, `"outputs":{"ips":{"type":["map","string"],"value":`)
			stack(hosts).ips(w, host.address)
			fmt.Fprint(w, `},"zones":{"type":["map","string"],"value":`)
			stack(hosts).ips(w, host.zone)
			fmt.Fprint(w, `},"names":{"type":["list","string"],"value":[`)
			list(w, 0, hosts, 2, func(i int) { fmt.Fprintf(w, "%q", host(i).name()) })
			fmt.Fprint(w, `]}},"resources":[]}`)
		}
		return errors.Join(save(filepath.Join(dir, "terraform.tfstate"), state), saveConfig(dir, "outputs: [ips]\n"+rule))
	}
}

// withText declares an inventory whose text repeats an item, with numbers that count down.
func withText(start, item, end string) func(dir string, items int) error {
	return func(dir string, items int) error {
		text := []byte(start)
		for i := range items {
			text = fmt.Appendf(text, item, items-i)
		}
		return save(filepath.Join(dir, "terraform.tfstate"), func(w io.Writer) {
			fmt.Fprintf(w, `%s"outputs":{"ansible_inventory":{"type":"string","value":%q}}}`, stateHead, append(text, end...))
		})
	}
}

func saveConfig(dir, text string) error {
	return os.WriteFile(filepath.Join(dir, ".tf-inventory.yml"), []byte(text), 0o644)
}

func manyOutputs(dir string, outputs int) error {
	return save(filepath.Join(dir, "terraform.tfstate"), func(w io.Writer) {
		fmt.Fprint(w, stateHead, `"outputs":{`)
		list(w, 0, outputs, 1, func(i int) { fmt.Fprintf(w, `"n%d_ip":{"type":"string","value":%q}`, i, host(i).address()) })
		fmt.Fprint(w, `},"resources":[]}`)
	})
}

// manyBlocks writes a plan that replaces each of some blocks, of a type that is no known machine.
func manyBlocks(dir string, blocks int) error {
	const block = `"address":"terraform_data.n%[1]d","mode":"managed","type":"terraform_data","name":"n%[1]d"`
	return save(filepath.Join(dir, "plan.json"), func(w io.Writer) {
		fmt.Fprint(w, `{"format_version":"1.2","output_changes":{"ips":{"actions":["update"],"before":`)
		stack(blocks).ips(w, host.address)
		fmt.Fprint(w, `}},"resource_changes":[`)
		list(w, 0, blocks, 1, func(i int) {
			fmt.Fprintf(w, "{"+block+`,"change":{"actions":["delete","create"],"before":{"id":%q,"output":%q},"after":{}}}`,
				i, host(i).id("data"), host(i).address())
		})
		fmt.Fprint(w, `],"configuration":{"root_module":{"outputs":{"ips":{"expression":{"references":[`)
		list(w, 0, blocks, 1, func(i int) { fmt.Fprintf(w, `"terraform_data.n%[1]d.output","terraform_data.n%[1]d"`, i) })
		fmt.Fprint(w, `]}}},"resources":[`)
		list(w, 0, blocks, 1, func(i int) { fmt.Fprintf(w, "{"+block+"}", i) })
		fmt.Fprint(w, "]}}}")
	})
}

// manyUnits writes a monorepo with local states. Their addresses repeat, which is not what is measured.
func manyUnits(dir string, units int) error {
	for i := range units {
		folder := filepath.Join(dir, "live", fmt.Sprint("env", i%4), fmt.Sprint("region", i%5), fmt.Sprint("unit", i))
		err := errors.Join(
			os.MkdirAll(folder, 0o755),
			os.WriteFile(filepath.Join(folder, "main.tf"), nil, 0o644),
			save(filepath.Join(folder, "terraform.tfstate"), stack(50).state),
		)
		if err != nil {
			return err
		}
	}
	return saveConfig(dir, `sources: [{path: "live/**", prefix: "{folder}-"}]`+"\nignore: ['*']\n")
}

func manyStacks(dir string, stacks int) error {
	return errors.Join(saveStates(filepath.Join(dir, "live"), stacks, 10), saveConfig(dir, `sources: ["live/*"]`))
}

func manyWorkspaces(dir string, workspaces int) error {
	return errors.Join(
		saveStates(filepath.Join(dir, "terraform.tfstate.d"), workspaces, 1),
		os.WriteFile(filepath.Join(dir, "main.tf"), nil, 0o644),
	)
}

// saveStates writes states into the folders w0, w1 and so on, each with machines of its own.
func saveStates(dir string, states, machines int) error {
	for i := range states {
		state := func(w io.Writer) {
			fmt.Fprintf(w, `{"version":4,"serial":1,"lineage":"%d","resources":[{"mode":"managed","type":"aws_instance","name":"a","instances":[`, i)
			list(w, i*machines, (i+1)*machines, 1, func(n int) { fmt.Fprintf(w, `{"index_key":%d,"attributes":%s}`, n, host(n).instance()) })
			fmt.Fprint(w, "]}]}")
		}
		folder := filepath.Join(dir, fmt.Sprint("w", i))
		if err := errors.Join(os.MkdirAll(folder, 0o755), save(filepath.Join(folder, "terraform.tfstate"), state)); err != nil {
			return err
		}
	}
	return nil
}
