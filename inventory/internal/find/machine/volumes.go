package machine

import (
	"slices"

	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// A Volume is a managed object that holds a machine's data: the disk itself,
// and never the resource that attaches it.
type Volume struct {
	*state.Instance
	// Boot is set if the disk is known to hold the OS. Any other counts as data.
	Boot bool
}

// A volumeSource is the hops from a machine to some of its volumes.
type volumeSource struct {
	place
	boot test // asked of the machine
}

func bootDisk(p place) volumeSource { return volumeSource{p, always()} }
func dataDisk(p place) volumeSource { return volumeSource{p, not(always())} }

// attachedBy leads to the volumes that an attachment names at volumeID, if it names the machine at machineID.
func attachedBy(attachment string, machineID, volumeID path, volumeTypes ...string) volumeSource {
	return dataDisk(via("id", machineID, attachment).via(volumeID, "id", volumeTypes...))
}

// RequireVolumes adds to need what [Volumes] reads.
func RequireVolumes(need *state.Need) {
	for name, r := range rows() {
		for _, s := range r.volumes {
			s.require(need, name)
			s.boot.require(need, name)
		}
	}
}

// Volumes returns the volumes of the live machines of st, by the machine's address,
// with the boot disk first. A volume can be several machines'. It can be deposed,
// since it stays attached until its successor takes its place.
func Volumes(st *state.State) map[string][]Volume {
	objects := indexOf(st.Instances)
	byMachine := map[string][]Volume{}
	for _, inst := range st.Instances {
		r := rows()[inst.Type]
		if r == nil || !inst.Live() {
			continue
		}
		if volumes := r.volumesOf(inst, objects); volumes != nil {
			byMachine[inst.Address] = volumes
		}
	}
	return byMachine
}

func (r *row) volumesOf(machine *state.Instance, objects *index) []Volume {
	var boot, data []Volume
	for _, s := range r.volumes {
		isBoot := s.boot.holds(machine, objects)
		objects.follow(found{owner: machine}, s.hops, "", func(f found) {
			if isBoot {
				boot = append(boot, Volume{f.owner, true})
			} else {
				data = append(data, Volume{f.owner, false})
			}
		})
	}
	// Both sides of an attachment can name the other, so most volumes are found twice.
	seen := map[*state.Instance]bool{}
	var volumes []Volume
	for _, v := range slices.Concat(boot, data) {
		if !v.Data && !seen[v.Instance] {
			volumes = append(volumes, v)
		}
		seen[v.Instance] = true
	}
	return volumes
}
