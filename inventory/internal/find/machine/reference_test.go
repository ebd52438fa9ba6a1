package machine

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/manualtest"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

func TestReferenceOfMachines(t *testing.T) {
	lines := [][]string{{"Type", "Addresses in", "Also from", "Volumes", "`login_user`", "New when this changes"}}
	for _, name := range Types() {
		r := rows()[name]
		var own paths
		var others, volumes []string
		for _, s := range r.addresses {
			if len(s.hops) == 0 {
				own = append(own, s.path)
			} else {
				others = append(others, s.hops[len(s.hops)-1].types...)
			}
		}
		for _, v := range r.volumes {
			if len(v.hops) > 0 {
				volumes = append(volumes, v.hops[len(v.hops)-1].types...)
			}
		}
		signs := slices.Clone(r.identity)
		for _, p := range r.installation {
			if len(p.hops) == 0 {
				signs = append(signs, p.path)
			}
		}
		lines = append(lines, []string{
			manualtest.Code(name), manualtest.Code(own.roots()...), manualtest.Code(others...),
			manualtest.Code(volumes...), manualtest.Code(r.login.at...), manualtest.Code(signs...),
		})
	}
	manualtest.Check(t, "machines", manualtest.Table(manualtest.Merged(lines)))
}

func TestReferenceOfScalingGroups(t *testing.T) {
	lines := [][]string{{"Type", "Members come from"}}
	for _, name := range value.Keys(groups()) {
		g := groups()[name]
		members := "an output of yours"
		if g.DataSource != "" {
			members = "`data." + g.DataSource + "`"
		}
		if g.Kubernetes {
			members += "; managed Kubernetes, so no doubt"
		}
		lines = append(lines, []string{manualtest.Code(name), members})
	}
	manualtest.Check(t, "groups", manualtest.Table(manualtest.Merged(lines)))
}

func TestReferenceOfUpdates(t *testing.T) {
	lines := [][]string{{"Type", "Safe", "Harmful"}, {"Any", manualtest.Code(alwaysHarmless...), ""}}
	for _, name := range value.Keys(updatesByType()) {
		known := updatesByType()[name]
		lines = append(lines, []string{manualtest.Code(name), safeUpdates(known), harmfulUpdates(known)})
	}
	manualtest.Check(t, "updates", manualtest.Table(manualtest.Merged(lines)))
}

func safeUpdates(known updates) string {
	if known.read != "" {
		return "the rest"
	}
	var parts []string
	if len(known.harmless) > 0 {
		parts = append(parts, manualtest.Code(known.harmless...))
	}
	if len(known.growing) > 0 {
		parts = append(parts, "larger "+manualtest.Code(known.growing...))
	}
	return strings.Join(parts, "; ")
}

func harmfulUpdates(known updates) string {
	actions := map[Loss]string{DiskLost: "disk", MayWipe: "unsure", Wipes: "replace"}
	var parts []string
	for _, r := range known.rules {
		part := "**" + actions[r.loss] + "**: " + manualtest.Code(r.changed...)
		if r.onlyIf != "" {
			part += " with " + manualtest.Code(r.onlyIf)
		}
		parts = append(parts, part)
	}
	if known.triggers != "" {
		parts = append(parts, "**unsure**: what "+manualtest.Code(known.triggers)+" names")
	}
	var disks paths
	for _, d := range known.disks {
		disks = append(disks, d.at)
	}
	if len(disks) > 0 {
		parts = append(parts, "**disk**: losing one in "+manualtest.Code(disks.roots()...))
	}
	return strings.Join(parts, "; ")
}
