package snapshot

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A job has read the snapshot, and then a state.
type job struct {
	*desk
	before *Ledger
	inv    *model.Inventory
}

func (d *desk) start(serial int64, states string) job {
	before, err := Read(d.Context(), File(d.path()), d.scope)
	if err != nil {
		d.Fatal(err)
	}
	inv := d.inventory(states)
	inv.Sources[0].Serial = serial
	return job{d, before, inv}
}

func (j job) write(change func(*Ledger)) {
	j.update(func(l *Ledger) {
		l.Since(j.before)
		change(l)
	})
}

// finish records every host, and a key for each that is made of a word.
func (j job) finish(word string) (overtaken, mismatched []string) {
	keys := map[string][]string{}
	for _, h := range j.inv.Hosts {
		keys[h.Name] = []string{word}
	}
	j.write(func(l *Ledger) { mismatched, overtaken = l.Learn(j.inv, keys), l.MarkAll(j.inv) })
	return overtaken, mismatched
}

// wantKeys checks each host's keys, in order, with - for none.
func (d *desk) wantKeys(states, want string) {
	d.Helper()
	j := d.start(0, states)
	var got []string
	for _, standing := range j.before.Standings(j.inv) {
		got = append(got, cmp.Or(strings.Join(standing.HostKeys, "+"), "-"))
	}
	if strings.Join(got, " ") != want {
		d.Errorf("%s has the keys %q, want %q", states, got, want)
	}
}

func TestTheNewerMachineWinsInEitherOrder(t *testing.T) {
	for _, machines := range [][2]string{{"w=1", "w=2"}, {"w=1/a", "w=1/b"}} {
		for _, olderFirst := range []bool{true, false} {
			d := newDesk(t)
			d.start(1, ". L w=0").finish("first")
			now := ". L " + machines[1] + " x=3"
			older, newer := d.start(2, ". L "+machines[0]), d.start(3, now)
			if olderFirst {
				older.finish("old")
			}
			newer.finish("new")
			if !olderFirst {
				if overtaken, _ := older.finish("old"); !slices.Equal(overtaken, []string{"w"}) {
					t.Errorf("%s: overtaken are %q", machines[0], overtaken)
				}
				older.write(func(l *Ledger) { l.Prune(older.inv) })
			}
			d.run("diff " + now + " => ")
			d.wantKeys(now, "new new")
		}
	}
}

func TestWithNoSerialWhatWasRecordedMeanwhileStays(t *testing.T) {
	d := newDesk(t)
	slow := d.start(0, ". - w=1")
	d.start(0, ". - w=2").finish("new")
	slow.finish("old")
	d.run("diff . - w=2 => ")
	d.wantKeys(". - w=2", "new")
}

func TestARestoredStateCanBeRecorded(t *testing.T) {
	d := newDesk(t)
	d.start(9, ". L w=2").finish("k2")
	d.start(4, ". L w=1").finish("k1")
	d.run("diff . L w=1 => ")
	d.wantKeys(". L w=1", "k1")

	j := d.start(2, ". L w=0")
	m, err := ParseMachine(j.before.Standings(j.inv)[0].Machine)
	if err != nil {
		t.Fatal(err)
	}
	d.update(func(l *Ledger) { l.MarkMachine(m) })
	d.run("diff . L w=0 => ")
}

func TestAnOldCopyOfTheStateUndoesNothing(t *testing.T) {
	const now = ". L w=2/b x=3"
	for _, old := range []string{". L w=1 y=4", ". L w=2/a y=4", "piped L w=2/b", "piped L w=2/a y=4"} {
		d := newDesk(t)
		d.start(9, now).finish("new")
		j := d.start(4, old)
		j.inv.Sources[0].Saved = true
		m, err := ParseMachine(j.before.Standings(j.inv)[0].Machine)
		if err != nil {
			t.Fatal(err)
		}
		j.write(func(l *Ledger) { l.Prune(j.inv) })
		d.update(func(l *Ledger) { l.MarkMachine(m) })
		j.finish("old")
		j = d.start(9, now)
		j.write(func(l *Ledger) { l.Prune(j.inv) })
		d.run("diff " + now + " => ")
		d.wantKeys(now, "new new")
	}
}

func TestKeysBelongToTheMachine(t *testing.T) {
	d := newDesk(t)
	d.start(1, ". L w=1/a").finish("k")
	for states, want := range map[string]string{
		". L w=1/a": "k", "elsewhere L w=1/a": "k", ". L renamed=1/a": "k",
		". L w=2/a": "-", ". L w=1/b": "-", ". M w=1/a": "-", ". L w=1/a x=1/a": "k -", ". L x=1/a y=1/a": "- -",
	} {
		d.wantKeys(states, want)
	}
	if _, mismatched := d.start(2, ". L w=1/a").finish("other"); !slices.Equal(mismatched, []string{"w"}) {
		t.Errorf("mismatched are %q", mismatched)
	}
	for _, step := range []string{"empty . L w=1/a", "all . L w=1/a", "machine . L w=1/a", "prune . L renamed=1/a", "config app.tfinv"} {
		d.run(step)
		d.wantKeys(". L w=1/a", "k")
	}
}

func TestKeysCanBeForgotten(t *testing.T) {
	d := newDesk(t)
	d.start(1, ". L w=1 x=2 y=3").finish("k")
	j := d.start(2, ". L w=1 x=2")
	j.write(func(l *Ledger) { l.Forget(j.inv, j.inv.Hosts[:1]) })
	j.write(func(l *Ledger) { l.Prune(j.inv) })
	d.run("diff . L w=1 x=2 => new:w")
	d.wantKeys(". L w=1 x=2 y=3", "- k -")
}
