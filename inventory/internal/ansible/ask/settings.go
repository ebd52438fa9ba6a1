package ask

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/ansible"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// SSHSettings returns what ansible.cfg and the environment tell the ssh plugin when Ansible runs in dir.
// Each setting has the name of the variable that overrides it. With nothing to read, Ansible is not started.
func SSHSettings(ctx context.Context, dir string) (model.Vars, error) {
	if !configured(dir) {
		return nil, nil
	}
	var plugins []struct {
		SSH []struct {
			Name, Origin string
			Value        any
		}
	}
	args := []string{"dump", "--type=connection", "--format=json", "ssh"}
	if err := decode(ctx, Question{Program: "ansible-config", Args: args, Dir: dir}, &plugins); err != nil {
		return nil, err
	}
	var vars model.Vars
	for _, plugin := range plugins {
		for _, setting := range plugin.SSH {
			if setting.Origin == "default" || setting.Value == nil {
				continue
			}
			name := "ansible_" + setting.Name
			if setting.Name == "remote_user" {
				name = ansible.UserVar
			}
			origin, inEnvironment := strings.CutPrefix(setting.Origin, "env: ")
			if !inEnvironment {
				origin = setting.Name + " in " + paths.Relative(".", origin)
			}
			vars.Set(model.Var{Name: name, Value: setting.Value, Origin: origin})
		}
	}
	return vars, nil
}

// InventorySettings are what ansible.cfg and the environment say about inventories.
type InventorySettings struct {
	// Sources are those of a run with no -i.
	Sources []string

	plugins, pluginFolders []string
}

// Inventories returns the settings of a run in the working directory.
func Inventories(ctx context.Context) (InventorySettings, error) {
	var settings []struct {
		Name  string
		Value json.RawMessage
	}
	var s InventorySettings
	if err := decode(ctx, Question{Program: "ansible-config", Args: []string{"dump", "--format=json"}}, &settings); err != nil {
		return s, err
	}
	lists := map[string]*[]string{
		"DEFAULT_HOST_LIST": &s.Sources, "INVENTORY_ENABLED": &s.plugins, "DEFAULT_INVENTORY_PLUGIN_PATH": &s.pluginFolders,
	}
	for _, setting := range settings {
		if list := lists[setting.Name]; list != nil && json.Unmarshal(setting.Value, list) == nil {
			delete(lists, setting.Name)
		}
	}
	if len(lists) > 0 {
		return s, errors.New("cannot understand what ansible-config printed")
	}
	return s, nil
}

// withPlugin returns the variables that put our plugin, which is in dir, before the user's.
func (s InventorySettings) withPlugin(dir string) map[string]string {
	return map[string]string{
		"ANSIBLE_INVENTORY_ENABLED": strings.Join(slices.Concat([]string{"tf_inventory"}, s.plugins), ","),
		"ANSIBLE_INVENTORY_PLUGINS": strings.Join(slices.Concat([]string{dir}, s.pluginFolders), string(os.PathListSeparator)),
	}
}

// configured reports whether there is something in any place where Ansible looks for settings.
func configured(dir string) bool {
	isAnsibles := func(variable string) bool { return strings.HasPrefix(variable, "ANSIBLE_") }
	return slices.ContainsFunc(configFiles(dir), paths.Exists) || slices.ContainsFunc(os.Environ(), isAnsibles)
}

func configFiles(dir string) []string {
	return []string{filepath.Join(dir, "ansible.cfg"), paths.Home("~/.ansible.cfg"), "/etc/ansible/ansible.cfg"}
}

// InVarsFiles ends the origin of each of the [FileVars].
const InVarsFiles = " in group_vars or host_vars"

// FileVars returns Ansible's own variables that group_vars and host_vars in dir give each host of inv, by its name.
// With neither folder, Ansible is not started.
func FileVars(ctx context.Context, dir string, inv *model.Inventory) (map[string]model.Vars, error) {
	if !paths.Exists(filepath.Join(dir, "group_vars")) && !paths.Exists(filepath.Join(dir, "host_vars")) {
		return nil, nil
	}
	var list struct {
		Meta struct{ HostVars map[string]map[string]any } `json:"_meta"`
	}
	q := Question{Program: "ansible-inventory", Args: []string{"--list", "--playbook-dir=."}, Dir: dir}
	q.Inventory = inv.Without(func(model.Var) bool { return true })
	if err := decode(ctx, q, &list); err != nil {
		return nil, err
	}
	byHost := map[string]model.Vars{}
	for host, values := range list.Meta.HostVars {
		var vars model.Vars
		for name, v := range values {
			if strings.HasPrefix(name, "ansible_") {
				vars.Set(model.Var{Name: name, Value: v, Origin: name + InVarsFiles, Trusted: true})
			}
		}
		byHost[host] = vars
	}
	return byHost, nil
}

func decode(ctx context.Context, q Question, into any) error {
	answer, err := Run(ctx, q)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(strings.NewReader(answer.Stdout))
	decoder.UseNumber()
	if decoder.Decode(into) != nil {
		return fmt.Errorf("cannot understand what %s printed", q.Program)
	}
	return nil
}
