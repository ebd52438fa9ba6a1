package snapshot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Key names a record.
type Key struct {
	Place
	Name string `json:"name"`
}

func (k Key) order(other Key) int {
	return cmp.Or(k.compare(other.Place), cmp.Compare(k.Name, other.Name))
}

// A Record is one configured host. It holds no sensitive value.
type Record struct {
	Key
	Address      string   `json:"address,omitempty"`
	Resource     string   `json:"resource,omitempty"` // for people: a moved block changes it, so it is never compared
	IDs          []string `json:"ids,omitempty"`
	Installation string   `json:"installation,omitempty"`
	// Serial is that of a state in which the host had this machine, or 0. It stays as long as the machine does.
	Serial int64 `json:"serial,omitzero"`
	// Revision is the user's name for the playbooks that configured it.
	Revision string `json:"revision,omitempty"`

	meanwhile bool // another run recorded this machine after ours had begun
	saved     bool // it is drawn from a saved state, which may be an old copy
}

// newerThan reports whether the record may be of a later state than the one that now is drawn from.
// A stack's own state beats what was recorded before it was read, whatever the serials: it can be restored.
func (r Record) newerThan(now Record) bool {
	if r.meanwhile && (r.Serial == 0 || r.Serial >= now.Serial) {
		return true
	}
	return now.saved && r.Lineage == now.Lineage && r.Serial > now.Serial
}

// sameMachine reports whether two records show no sign of a replacement.
func sameMachine(then, now Record) bool { return !judge(then, now, new(model.Tie)).Pending() }

// stateRecord returns what the records of a state's hosts have in common.
func stateRecord(place Place, reading model.Reading) Record {
	return Record{Key: Key{Place: place}, Serial: reading.Serial, saved: reading.Saved}
}

// with returns the record of one host of a state.
func (r Record) with(h *model.Host) Record {
	r.Name, r.Resource = h.Name, strings.Join(h.Tie.Resources, ", ")
	r.IDs, r.Installation = h.Tie.IDs, h.Tie.Installation
	if !h.SensitiveAddress() {
		r.Address = h.Address
	}
	return r
}

// A Status is what has become of a host since the snapshot.
type Status int

// The statuses.
const (
	Same  Status = iota
	Moved        // the same machine at a new address
	New
	Recreated
)

// Pending reports whether the machine has never been configured.
func (s Status) Pending() bool { return s == New || s == Recreated }

// A Gap is why a host that is not pending may have been replaced all the same.
type Gap int

// The gaps.
const (
	NoGap      Gap = iota
	NoID           // no resource is known to stand behind it
	GuessedTie     // the resource whose id is unchanged may not be the machine
	ThinRecord     // the record says less than the state does
)

// A Verdict is a host's status, and how far it can be trusted.
type Verdict struct {
	Status
	Gap
	// Outdated is set if the machine is the same, and was configured with another revision than the run's.
	Outdated bool
}

// judge compares a host, and the record that it would get, with an earlier one. Any sign
// of a replacement counts: configuring a machine again is the cheaper mistake.
func judge(then, now Record, tie *model.Tie) Verdict {
	status := Same
	if differ(then.Address, now.Address) {
		status = Moved
	}
	switch {
	case reinstalled(then, now):
		return Verdict{Status: Recreated}
	case sameIDs(then.IDs, now.IDs):
		return Verdict{Status: status, Gap: gapBesideIDs(then, now, tie)}
	case status == Moved:
		return Verdict{Status: Recreated}
	case len(then.IDs)+len(now.IDs) == 0 && tie.Unmanaged: // the user says that there is no id to be had
		return Verdict{}
	case len(then.IDs)+len(now.IDs) == 0:
		return Verdict{Gap: NoID}
	// Such a record may hold the id of a resource beside the machine, or none.
	case then.namesNoState() && holdsAll(slices.Concat(now.IDs, tie.OtherIDs), then.IDs):
		return Verdict{Gap: ThinRecord}
	}
	return Verdict{Status: Recreated}
}

func gapBesideIDs(then, now Record, tie *model.Tie) Gap {
	switch {
	case !tie.Certain:
		return GuessedTie
	case then.Installation == "" && now.Installation != "":
		return ThinRecord
	}
	return NoGap
}

func reinstalled(then, now Record) bool {
	return sameIDs(then.IDs, now.IDs) && differ(then.Installation, now.Installation)
}

// differ takes "" for unknown.
func differ(a, b string) bool { return a != b && a != "" && b != "" }

// sameIDs lets the evidence narrow or widen between runs, as long as no id gave way to another.
func sameIDs(a, b []string) bool {
	return len(a) > 0 && len(b) > 0 && (holdsAll(a, b) || holdsAll(b, a))
}

func holdsAll(ids, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(id string) bool { return !slices.Contains(ids, id) })
}
