package machine

import (
	"slices"
	"sync"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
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

// backingVolumes lead from a libvirt volume to the one that holds what it has not overwritten.
func backingVolumes() []place {
	return []place{
		via("base_volume_id", "id", libvirtVolume), via("base_volume_name", "name", libvirtVolume),
		via("backing_store.path", "path", libvirtVolume), // since 0.9
	}
}

// RequireVolumes adds to need what [Volumes] reads.
func RequireVolumes(need *state.Need) {
	for name, r := range rows() {
		for _, s := range r.volumes {
			s.require(need, name)
			s.boot.require(need, name)
		}
	}
	for _, p := range backingVolumes() {
		p.require(need, libvirtVolume)
	}
}

// UnlinkedVolume reports whether a resource type is named like a volume, and no row says whose one is.
func UnlinkedVolume(resourceType string) bool {
	return volumeName().MatchString(resourceType) && !linkedVolumes()[resourceType]
}

var volumeName = lazy.Regexp(`_(volume|disk|block_storage)(_v\d)?$`)

var linkedVolumes = sync.OnceValue(func() map[string]bool {
	linked := map[string]bool{"libvirt_cloudinit_disk": true} // it holds only what the configuration gives
	for _, r := range rows() {
		for _, s := range r.volumes {
			for _, h := range s.hops {
				for _, name := range h.types {
					linked[name] = true
				}
			}
		}
	}
	return linked
})

// Volumes returns the volumes of the live machines of st, by the machine's address,
// with the boot disk first. A volume can be several machines'. It can be deposed,
// since it stays attached until its successor takes its place.
func Volumes(st *state.State) map[string][]Volume {
	revealed, originals := reveal(st.Instances)
	objects := indexOf(revealed)
	byMachine := map[string][]Volume{}
	for _, inst := range revealed {
		r := rows()[inst.Type]
		if r == nil || !inst.Live() {
			continue
		}
		for _, v := range r.volumesOf(inst, objects) {
			byMachine[inst.Address] = append(byMachine[inst.Address], Volume{originals[v.Instance], v.Boot})
		}
	}
	return byMachine
}

// reveal returns copies in which a sensitive id links like any other, and the original of each.
func reveal(instances []*state.Instance) (copies []*state.Instance, originals map[*state.Instance]*state.Instance) {
	originals = make(map[*state.Instance]*state.Instance, len(instances))
	for _, inst := range instances {
		revealed := *inst
		attrs, _ := value.Reveal(inst.Attrs)
		revealed.Attrs, _ = attrs.(map[string]any)
		copies, originals[&revealed] = append(copies, &revealed), inst
	}
	return copies, originals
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
	var add func(v Volume)
	add = func(v Volume) {
		if v.Data || seen[v.Instance] {
			return
		}
		seen[v.Instance] = true
		volumes = append(volumes, v)
		for _, p := range backingVolumes() {
			objects.follow(found{owner: v.Instance}, p.hops, "", func(f found) { add(Volume{f.owner, v.Boot}) })
		}
	}
	for _, v := range slices.Concat(boot, data) {
		add(v)
	}
	return volumes
}
