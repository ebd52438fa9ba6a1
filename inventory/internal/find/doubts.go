package find

import (
	"fmt"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
)

// doubt looks for what the hosts that were found may be hiding. Whoever
// names outputs or declares hosts has said which they are, but not that they are right.
func (f *finder) doubt() {
	if len(f.catalog.Hosts) == 0 {
		return
	}
	if !f.gave(settings.Machines, settings.Members) {
		f.locator = newLocator(f.machines)
	}
	f.doubtEntries()
	if len(f.named) == 0 && len(f.from) == 0 {
		f.doubtInventories()
	}
	if !f.asks(settings.Files) {
		f.compareUnusedFiles()
	}
	if !f.gave(settings.Machines, settings.Members, settings.Outputs) {
		return
	}
	f.recognizeStrangers()
	if f.triesMachines() {
		for _, d := range f.unseenMachines() {
			f.addDoubt(d)
		}
	}
	if f.gave(settings.Machines, settings.Members) {
		for _, d := range f.doubtPorts() {
			f.addDoubt(d)
			f.catalog.Instead = d.Error() + "\n" + d.Fix // it may be why a machine has no address
		}
	}
	f.doubtOutputs()
}

func (f *finder) addDoubt(d diag.Doubt) { f.catalog.Doubts = append(f.catalog.Doubts, d) }

const refreshOutputs = "If it is wrong, correct it in Terraform. If it is stale, run `terraform apply -refresh-only`."

// doubtEntries looks for swapped addresses among the hosts that are entries.
func (f *finder) doubtEntries() {
	if len(f.machines) == 0 {
		return
	}
	swaps := map[string][]string{}
	var lists []string
	for _, h := range f.catalog.Hosts {
		if h.Machine != nil || f.ignored(h.Name) || f.ignored(h.Origin) {
			continue
		}
		swap := f.swapIn(h)
		if swap == "" {
			continue
		}
		list := h.ListedBy()
		if swaps[list] == nil {
			lists = append(lists, list)
		}
		swaps[list] = append(swaps[list], swap)
	}
	for _, list := range lists {
		f.addDoubt(diag.New("it disagrees with the machines: %s", few(swaps[list])).
			At(strings.Replace(list, outputPrefix, "output ", 1)).Try(refreshOutputs).About(list))
	}
}

// swapIn says how an entry has one machine's name and another's address, if it does.
func (f *finder) swapIn(entry *Host) string {
	m := f.locator.at(entry)
	if m == nil || f.locator.rival(entry, m) == nil {
		return ""
	}
	// A port of its own may well be forwarded to the machine that the entry names.
	if port := portOf(entry, entry.given()); port != 0 && port != sshPort && !machineHas(m, entry.given().Address) {
		return ""
	}
	return diag.Quote(entry.Name) + " has the address of " + originOf(m)
}

// few lists the first items, and counts the rest.
func few(items []string) string {
	const maxShown = 4
	list := diag.Clip(strings.Join(items[:min(len(items), maxShown)], ", "), 600)
	if len(items) > maxShown {
		list += fmt.Sprintf(" and %d more", len(items)-maxShown)
	}
	return list
}

// adviseSetting spells a list as a flag, and as a line of the config, since Ansible passes no flags.
func adviseSetting(row *settings.Row, items ...string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = diag.YAMLWord(item)
	}
	return fmt.Sprintf("--%s %s (in the config, %s: [%s])", row.Flag, strings.Join(items, ","), row.Key, strings.Join(words, ", "))
}
