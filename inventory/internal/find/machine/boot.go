package machine

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// diskMarks returns the attributes of a volume that change only when it is made anew.
// Most types need none, since the machine names its boot disk by an id that does.
func diskMarks(volumeType string) paths {
	switch volumeType {
	case "azurerm_managed_disk":
		return paths{"image_reference_id", "source_resource_id"}
	case "google_compute_disk", "google_compute_region_disk":
		return paths{"creation_timestamp"}
	case "libvirt_volume":
		return paths{"base_volume_id", "base_volume_name", "source"}
	case "linode_instance_disk":
		return paths{"id"}
	}
	return nil
}

// markedTypes returns the types at the end of the source's hops that have [diskMarks].
func (s volumeSource) markedTypes() []string {
	types := slices.Clone(s.hops[len(s.hops)-1].types)
	return slices.DeleteFunc(types, func(volumeType string) bool { return diskMarks(volumeType) == nil })
}

// RequireBootDisks adds to need what [BootDisks] reads.
func RequireBootDisks(need *state.Need) {
	for name, r := range rows() {
		for _, s := range r.volumes {
			s.boot.require(need, name)
			s.hops[0].from.require(need, name)
			for _, volumeType := range s.markedTypes() {
				s.require(need, name)
				need.Keep(volumeType, diskMarks(volumeType).roots()...)
			}
		}
	}
}

// BootDisks returns a digest for each machine that names its boot disk, by the
// machine's address. It changes with the disk, as far as the state shows.
func BootDisks(st *state.State) map[string]string {
	companions := newIndex(st)
	digests := map[string]string{}
	for _, inst := range st.Instances {
		r := rows()[inst.Type]
		if r == nil || !inst.Live() {
			continue
		}
		// A digest, because the source of an image can be a URL with a password.
		if marks := r.bootMarks(inst, companions); len(marks) > 0 {
			sum := sha256.Sum256([]byte(strings.Join(marks, "\n")))
			digests[inst.Address] = hex.EncodeToString(sum[:8])
		}
	}
	return digests
}

func (r *row) bootMarks(machine *state.Instance, companions *index) []string {
	var marks []string
	for _, s := range r.volumes {
		if !s.boot.holds(machine, companions) {
			continue
		}
		marks = append(marks, s.hops[0].from.texts(machine.Attrs)...)
		if len(s.markedTypes()) == 0 {
			continue
		}
		companions.follow(found{owner: machine}, s.hops, "", func(disk found) {
			for _, p := range diskMarks(disk.owner.Type) {
				marks = append(marks, p.texts(disk.owner.Attrs)...)
			}
		})
	}
	slices.Sort(marks)
	return slices.Compact(marks)
}

// installationOf joins the texts at some places.
func installationOf(m *Machine, places []place, companions *index) string {
	var texts []string
	for _, p := range places {
		companions.walk(m.Instance, p, "", func(f found) {
			if text := value.Text(f.value); text != "" {
				texts = append(texts, text)
			}
		})
	}
	return strings.Join(texts, " ")
}
