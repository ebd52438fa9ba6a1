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
