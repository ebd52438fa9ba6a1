package find_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A stack is a state in short, and what the user sets.
type stack struct {
	// resources are each an instance's address, a space, and its attributes.
	resources []string
	// outputs are the members of a JSON object. A name that starts with "!" is that of a sensitive one.
	outputs string
	// file, if set, is the input in place of a state.
	file   string
	config string
	flags  string // "--name value" pairs
}

func having(resources ...string) stack { return stack{resources: resources} }

func outputs(members string) stack { return stack{outputs: members} }

func (s stack) and(outputs string) stack {
	s.outputs = outputs
	return s
}

func (s stack) with(flags string) stack {
	s.flags = strings.TrimSpace(s.flags + " " + flags)
	return s
}

func (s stack) setting(line string) stack {
	s.config += line + "\n"
	return s
}

func (s stack) plus(resources ...string) stack {
	s.resources = slices.Concat(s.resources, resources)
	return s
}

func ec2(address, name, ip string) string {
	return fmt.Sprintf(`aws_instance.%s {"id": "i-%s", "private_ip": %q, "tags": {"Name": %q}}`, address, name, ip, name)
}

var (
	gate   = ec2("gate", "gate", "10.0.0.4")
	pair   = []string{ec2(`n["db"]`, "db", "10.0.0.5"), ec2(`n["web"]`, "web", "10.0.0.6")}
	leased = `proxmox_lxc.c {"hostname": "box1", "network": [{"ip": "dhcp"}]}`
	group  = `aws_autoscaling_group.web {"id": "web-asg", "desired_capacity": 2}`
	listed = `data.aws_instances.web {"ids": ["i-1", "i-2"], "private_ips": ["10.0.1.1", "10.0.1.2"]}`
	acme   = `acme_server.db {"id": "7", "name": "db1", "ip_address": "10.6.0.4"}`
	data   = `data.ansible_inventory.i {"json": "{\"site\": {\"hosts\": {\"w1\": {\"ansible_host\": \"10.0.0.4\"}}, \"children\": {}}}"}`
)

var instanceLine = regexp.MustCompile(`(?s)^(?:(module\.\S+?)\.)?(data\.)?(\w+)\.([\w-]+)(?:\[(\S+)\])? (.*)$`)

type object = map[string]any

// tester is what [testing.T] and rapid's have in common.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func (s stack) state(t tester) []byte {
	if s.file != "" {
		return []byte(s.file)
	}
	var values map[string]json.RawMessage
	must(t, json.Unmarshal([]byte("{"+s.outputs+"}"), &values))
	outputs := object{}
	for name, v := range values {
		name, sensitive := strings.CutPrefix(name, "!")
		outputs[name] = object{"value": v, "sensitive": sensitive}
	}
	resources := []object{}
	for _, line := range s.resources {
		part := instanceLine.FindStringSubmatch(line)
		instance := object{"attributes": json.RawMessage(part[6])}
		if part[5] != "" {
			instance["index_key"] = json.RawMessage(part[5])
		}
		mode := map[string]string{"": "managed", "data.": "data"}[part[2]]
		resources = append(resources, object{"module": part[1], "mode": mode, "type": part[3],
			"name": part[4], "instances": []object{instance}})
	}
	text, err := json.Marshal(object{"version": 4, "serial": 5, "outputs": outputs, "resources": resources})
	must(t, err)
	return text
}

// A result is what --list would give.
type result struct {
	*model.Inventory
	err error
}

// load saves the stack in dir, and lists its hosts.
func (s stack) load(t tester, dir string) result {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, "s.json"), s.state(t), 0o600))
	text := s.config
	if !strings.Contains(text, "sources:") {
		text += "sources: [s.json]\n"
	}
	c, err := config.Parse(filepath.Join(dir, "c.yml"), []byte(text))
	must(t, err)
	flags := settings.Values{}
	for pair := range slices.Chunk(strings.Fields(s.flags), 2) {
		i := slices.IndexFunc(settings.Table(), func(row *settings.Row) bool { return "--"+row.Flag == pair[0] })
		must(t, flags.AddFlag(settings.Table()[i], pair[1]))
	}
	inv, err := inventory.Examine(context.Background(), inventory.Request{Config: c.With(flags)})
	return result{inv, err}
}

// hosts returns NAME=ADDRESS[:PORT] for each host, or the error.
func (r result) hosts() string {
	if r.err != nil {
		return "error: " + r.err.Error()
	}
	var hosts []string
	for _, h := range r.Hosts {
		text := h.Name + "=" + h.Address
		if port := h.Vars.Get("ansible_port"); port != nil {
			text += ":" + port.Text()
		}
		hosts = append(hosts, text)
	}
	return strings.Join(hosts, " ")
}

// said returns the errors or else the doubts, each with its next step.
func (r result) said() string {
	if r.err != nil {
		return strings.Join(diag.From(r.err).Paragraphs(), "\n")
	}
	return strings.Join(r.Doubts.Paragraphs(), "\n")
}

// doubted returns what the doubts are about.
func (r result) doubted() string {
	if r.err != nil {
		return ""
	}
	var places []string
	for _, d := range r.Doubts {
		places = append(places, d.Where)
	}
	return strings.Join(places, "; ")
}
