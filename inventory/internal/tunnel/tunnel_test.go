package tunnel

import (
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/connection"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

func TestChoose(t *testing.T) {
	ec2 := model.Machine{Kind: model.EC2, ID: "i-1", Region: "eu-west-1"}
	gce := model.Machine{Kind: model.ComputeEngine, ID: "app", Project: "example.com:shop", Zone: "z"}
	for name, test := range map[string]struct {
		setting string
		machine model.Machine
		public  bool
		own     string // a variable, as name=value
		want    string // the service, part of the obstacle, or "direct"
	}{
		"private":               {"ssm", ec2, false, "", "ssm"},
		"public":                {"ssm", ec2, true, "", "direct"},
		"public, by its group":  {"pci=ssm", ec2, true, "", "ssm"},
		"by its name":           {"web=ssm", ec2, true, "", "ssm"},
		"another group":         {"empty=ssm", ec2, false, "", "direct"},
		"each cloud its own":    {"ssm,iap", gce, false, "", "iap"},
		"exempt":                {"all=ssm,pci=none", ec2, false, "", "direct"},
		"a group beats none":    {"none,pci=ssm", ec2, false, "", "ssm"},
		"local":                 {"pci=ssm", ec2, false, "ansible_connection=local", "direct"},
		"another cloud":         {"ssm", gce, false, "", "nothing but an instance of EC2"},
		"no machine":            {"ssm", model.Machine{}, false, "", "not known to be a machine"},
		"hidden id":             {"ssm", model.Machine{Kind: model.EC2}, false, "", "lacks or hides"},
		"no project":            {"iap", model.Machine{Kind: model.ComputeEngine, ID: "app", Zone: "z"}, false, "", "lacks or hides"},
		"an option for a name":  {"iap", model.Machine{Kind: model.ComputeEngine, ID: "--help", Project: "p", Zone: "z"}, false, "", "misread"},
		"a file for an id":      {"ssm", model.Machine{Kind: model.EC2, ID: "file://id"}, false, "", "misread"},
		"a region of two lines": {"ssm", model.Machine{Kind: model.EC2, ID: "i-1", Region: "a\nb"}, false, "", "misread"},
		"WinRM":                 {"pci=ssm", ec2, false, "ansible_connection=winrm", "only SSH"},
		"no proxy allowed":      {"pci=ssm", ec2, false, "ansible_ssh_args=-oProxyCommand=none", "own variables"},
	} {
		h := &model.Host{Name: "web", Machine: test.machine, Public: test.public}
		if name, text, found := strings.Cut(test.own, "="); found {
			h.Vars.Set(model.Var{Name: name, Value: text})
		}
		inv := &model.Inventory{Hosts: []*model.Host{h}, Groups: []*model.Group{{Name: "empty"}, {Name: "pci", Hosts: []string{"web"}}}}
		rules := settings.Tunnel.In(settings.Values{}.With(settings.Tunnel.Row, test.setting))
		got := "direct"
		if choice := NewChooser(inv).Choose(h, connection.Of(inv, h), rules); choice.Blocked() {
			got = choice.Obstacle.What
		} else if choice.Service != nil {
			got = choice.Service.Name
		}
		if got != test.want && (len(test.want) <= len("ssm") || !strings.Contains(got, test.want)) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestIdentity(t *testing.T) {
	for want, values := range map[string]map[string]any{
		"aws ssm start-session --target":                    {"max_retries": "1", "access_key": nil},
		"aws ssm start-session --region r --profile p":      {"region": "r", "profile": "p"},
		"env AWS_CONFIG_FILE=/stack/config aws":             {"shared_config_files": `["config"]`},
		"env AWS_SHARED_CREDENTIALS_FILE=/keys aws":         {"shared_credentials_file": "/keys"},
		"env AWS_ENDPOINT_URL_STS=https://sts.example aws":  {"endpoints": map[string]any{"sts": "sts.example", "ec2": "e"}},
		"cannot pass it a second file in shared_config":     {"shared_config_files": []any{"a", "b"}},
		"cannot pass it https_proxy":                        {"https_proxy": "http://me:hunter2@proxy"},
		"cannot pass it token":                              {"token": "hunter2"},
		"the ssm endpoint is not a plain http or https URL": {"endpoints": map[string]any{"ssm": "https://me:hunter2@ssm"}},
		"line break": {"profile": "a\nb"},
	} {
		command, err := Named(settings.SSM).Command(model.Machine{Kind: model.EC2, ID: "i-1"}, IdentityOf(values, "/stack"))
		got := strings.Join(command.Before, " ")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
