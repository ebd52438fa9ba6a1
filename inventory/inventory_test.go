package inventory_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/script"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// machines returns a state with one machine, which an output names.
func machines(name string) string {
	return `{"version": 4, "lineage": "` + name + `", "outputs": {"ips": {"value": {"` + name + `": {"ip": "10.0.0.1", "motd": "{{ x }}"}}}}, "resources": [
		{"mode": "managed", "type": "aws_instance", "name": "a", "instances": [
			{"attributes": {"id": "i-1", "private_ip": "10.0.0.1", "public_ip": "203.0.113.1"}}]}]}`
}

func TestOnlyWhatIsNeededIsRead(t *testing.T) {
	for config, want := range map[string]string{
		"":                               "resources",
		"{outputs: ips}":                 "resources, if allowed",
		"{outputs: ips, strict: false}":  "outputs",
		"{from: outputs, strict: false}": "outputs",
		"{from: files, strict: false}":   "resources",
		"{outputs: ips, strict: false, filter: zone == name}": "resources",
		"{outputs: ips, key: tls_private_key.a}":              "resources",
	} {
		r := request(t, config)
		need := r.Need(source.Place{Spec: source.Spec{Settings: r.Settings}})
		got := "resources"
		if need.OutputsOnly() {
			got = "outputs"
		} else if need.OutputsWouldDo {
			got += ", if allowed"
		}
		if got != want {
			t.Errorf("%q reads %s, want %s", config, got, want)
		}
	}
}

func TestADoubtStopsAllButAReport(t *testing.T) {
	for config, stops := range map[string]bool{"": true, "strict: false": false, "ignore: [aws_autoscaling_group.web]": false} {
		r := request(t, config)
		r.Sources[0].Location = "../testdata/bastion-and-group.tfstate"
		_, loadErr := inventory.Load(t.Context(), r)
		answer, listErr := inventory.List(t.Context(), r)
		if (loadErr != nil) != stops || (listErr != nil) != stops || (answer == nil) != stops {
			t.Errorf("%q: Load gives %v, and List %v", config, loadErr, listErr)
		}
		if inv, err := inventory.Examine(t.Context(), r); err != nil || len(inv.Hosts) != 1 {
			t.Errorf("%q: Examine gives %v", config, err)
		}
	}
}

func TestOneRunReportsEveryProblem(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "a.json"), []byte(`{"ips": {"value": {"a": null}}}`))
	write(t, filepath.Join(dir, "b.json"), []byte(`{"version": 5}`))
	r, _ := inventory.NewRequest(filepath.Join(dir, "c.yml"), []byte("{sources: [a.json, b.json], outputs: ips}"))
	_, err := inventory.Load(t.Context(), r)
	if problems := diag.From(err); len(problems) != 2 {
		t.Errorf("got %v", err)
	}
}

// To be a source's own, a setting needs only the trait: each stage reads it from the source's settings.
func TestAnySettingCanBeASourcesOwn(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "a.json"), []byte(machines("a")))
	write(t, filepath.Join(dir, "b.json"), []byte(machines("b")))
	samples := map[*settings.Row]struct{ text, top, shows string }{
		settings.User.Row:           {text: "ops", shows: `"ops"`},
		settings.Address.Row:        {text: "public", shows: `"ansible_host": "203.0.113.1"`},
		settings.HostKeys.Row:       {text: "per-machine", shows: "HostKeyAlias"},
		settings.TrustTemplates.Row: {text: "true", shows: `"motd": "{{ x }}"`},
		settings.MissingAddress.Row: {text: "skip", top: `compose: {ansible_host: 'name == "a" ? null : address'}` + "\nallow_empty: true"},
	}
	for _, row := range settings.Table() {
		if row.Is(settings.OfRun | settings.OfSource) {
			continue
		}
		t.Run(row.Key, func(t *testing.T) {
			sample, known := samples[row]
			if !known {
				t.Fatal("add a sample, or mark the setting as OfRun")
			}
			row.Traits |= settings.OfSource
			defer func() { row.Traits &^= settings.OfSource }()
			config := fmt.Sprintf("sources: [{path: a.json, %s: %s}, b.json]\n%s", row.Key, sample.text, sample.top)
			r, err := inventory.NewRequest(filepath.Join(dir, "c.yml"), []byte(config))
			if err != nil {
				t.Fatal(err)
			}
			inv, err := inventory.Examine(t.Context(), r)
			if err != nil {
				t.Fatal(err)
			}
			var affected []string
			for _, h := range inv.Hosts {
				var vars strings.Builder
				if err := script.Host(&vars, h.Vars); err == nil && strings.Contains(vars.String(), sample.shows) {
					affected = append(affected, h.Name)
				}
			}
			want := "a"
			if sample.shows == "" { // the host is left out
				want = "b"
			}
			if got := strings.Join(affected, " "); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}
