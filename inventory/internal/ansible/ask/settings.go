package ask

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
)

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
	printed, err := Request{}.ask(ctx, "ansible-config", "dump", "--format=json")
	if err != nil {
		return s, err
	}
	_ = json.Unmarshal([]byte(printed.stdout), &settings) // if it fails, no list is found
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
