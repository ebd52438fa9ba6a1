package snapshot

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

func TestJudge(t *testing.T) {
	ids := strings.Fields
	placed := Key{Place: Place{Lineage: "L", Source: "."}}
	for name, c := range map[string]struct {
		then Record
		now  model.Tie // of a host at the address A
		want Verdict
	}{
		"the same id":         {Record{Address: "A", IDs: ids("1")}, model.Tie{IDs: ids("1"), Certain: true}, Verdict{}},
		"another id":          {Record{Address: "A", IDs: ids("2")}, model.Tie{IDs: ids("1")}, Verdict{Status: Recreated}},
		"another address":     {Record{Address: "B", IDs: ids("1")}, model.Tie{IDs: ids("1"), Certain: true}, Verdict{Status: Moved}},
		"a masked address":    {Record{IDs: ids("1")}, model.Tie{IDs: ids("1"), Certain: true}, Verdict{}},
		"an inferred tie":     {Record{Address: "A", IDs: ids("1")}, model.Tie{IDs: ids("1")}, Verdict{Gap: GuessedTie}},
		"narrower evidence":   {Record{IDs: ids("1 2")}, model.Tie{IDs: ids("2"), Certain: true}, Verdict{}},
		"one of two replaced": {Record{IDs: ids("1 2")}, model.Tie{IDs: ids("2 3")}, Verdict{Status: Recreated}},
		"no id":               {Record{Address: "A"}, model.Tie{}, Verdict{Gap: NoID}},
		"no id, elsewhere":    {Record{Address: "B"}, model.Tie{}, Verdict{Status: Recreated}},
		"unmanaged":           {Record{Address: "A"}, model.Tie{Unmanaged: true}, Verdict{}},
		"the id is lost":      {Record{IDs: ids("1")}, model.Tie{}, Verdict{Status: Recreated}},
		"an id appears":       {Record{Key: placed}, model.Tie{IDs: ids("1")}, Verdict{Status: Recreated}},
		"a switch to a neighbour": {
			Record{Key: placed, IDs: ids("2")}, model.Tie{IDs: ids("1"), OtherIDs: ids("2")}, Verdict{Status: Recreated},
		},
		"a reinstall": {
			Record{IDs: ids("1"), Installation: "a"}, model.Tie{IDs: ids("1"), Installation: "b"}, Verdict{Status: Recreated},
		},
		"the installation is not told": {Record{IDs: ids("1"), Installation: "a"}, model.Tie{IDs: ids("1"), Certain: true}, Verdict{}},

		"version 1 has no installation": {
			Record{IDs: ids("1")}, model.Tie{IDs: ids("1"), Installation: "a", Certain: true}, Verdict{Gap: ThinRecord},
		},
		"version 1 found no tie":     {Record{Address: "A"}, model.Tie{IDs: ids("1")}, Verdict{Gap: ThinRecord}},
		"version 1 took a neighbour": {Record{IDs: ids("2")}, model.Tie{IDs: ids("1"), OtherIDs: ids("2")}, Verdict{Gap: ThinRecord}},
		"version 1, and elsewhere":   {Record{Address: "B"}, model.Tie{IDs: ids("1")}, Verdict{Status: Recreated}},
	} {
		now := Record{Key: placed}.with(&model.Host{Address: "A", Tie: &c.now})
		if got := judge(c.then, now, &c.now); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

// A desk is a folder with a snapshot in it.
type desk struct {
	testing.TB
	scope Scope
}

func newDesk(t testing.TB) *desk { return &desk{t, Scope{Dir: t.TempDir()}} }

func (d *desk) path() string { return filepath.Join(d.scope.Dir, "snapshot.json") }

func (d *desk) write(name, text string) {
	if err := os.WriteFile(filepath.Join(d.scope.Dir, name), []byte(text), 0o600); err != nil {
		d.Fatal(err)
	}
}

// inventory reads states such as "app L1 web=1 db=2/a blind" from the text between semicolons:
// a location, a lineage or "-", and hosts with their ids and installations.
func (d *desk) inventory(states string) *model.Inventory {
	inv := new(model.Inventory)
	for i, state := range strings.Split(states, ";") {
		words := strings.Fields(state)
		reading := model.Reading{Label: words[0], Location: words[0], Workspace: "default", Lineage: strings.Trim(words[1], "-")}
		if words[0] != "piped" {
			reading.Location = filepath.Join(d.scope.Dir, words[0])
		}
		inv.Sources = append(inv.Sources, reading)
		for _, word := range words[2:] {
			name, machine, _ := strings.Cut(word, "=")
			id, installation, _ := strings.Cut(machine, "/")
			tie := &model.Tie{IDs: strings.Fields(id), Installation: installation, Certain: true}
			inv.Hosts = append(inv.Hosts, &model.Host{Name: name, Address: name + ".lan", Source: i, Tie: tie})
		}
	}
	slices.SortFunc(inv.Hosts, func(a, b *model.Host) int { return cmp.Compare(a.Name, b.Name) })
	return inv
}

func (d *desk) compare(inv *model.Inventory) *Comparison {
	ledger, err := Read(d.Context(), File(d.path()), d.scope)
	if err != nil {
		d.Fatal(err)
	}
	return cmp.Or(ledger, Blank(d.scope)).Compare(inv)
}

func (d *desk) diff(states string) string {
	inv := d.inventory(states)
	c := d.compare(inv)
	var changes []string
	for _, h := range inv.Hosts {
		if word := map[Status]string{New: "new", Recreated: "recreated"}[c.Verdict(h).Status]; word != "" {
			changes = append(changes, word+":"+h.Name)
		}
	}
	for _, name := range c.Gone() {
		changes = append(changes, "gone:"+name)
	}
	return strings.Join(changes, " ")
}

func (d *desk) update(change func(*Ledger)) {
	if err := Update(d.Context(), File(d.path()), d.scope, change); err != nil {
		d.Fatal(err)
	}
}

// run does one step of a story. The first host of the states is the one that mark and machine record.
func (d *desk) run(step string) {
	d.Helper()
	verb, rest, _ := strings.Cut(step, " ")
	states, want, _ := strings.Cut(rest, " => ")
	switch verb {
	case "all":
		d.update(func(l *Ledger) { l.MarkAll(d.inventory(states)) })
	case "empty":
		d.update(func(l *Ledger) { l.Empty(d.inventory(states)) })
	case "prune":
		d.update(func(l *Ledger) { l.Prune(d.inventory(states)) })
	case "mark":
		inv := d.inventory(states)
		d.update(func(l *Ledger) { l.Mark(inv, inv.Hosts[:1]) })
	case "machine":
		inv := d.inventory(states)
		m, err := ParseMachine(d.compare(inv).machine(inv.Hosts[0]))
		if err != nil {
			d.Fatal(err)
		}
		d.update(func(l *Ledger) { l.MarkMachine(m) })
	case "diff":
		if got := d.diff(states); got != want {
			d.Errorf("%s: got %q", step, got)
		}
	case "count":
		text, _ := os.ReadFile(d.path())
		if got := fmt.Sprint(strings.Count(string(text), `"name"`)); got != rest {
			d.Errorf("want %s records in %s", rest, text)
		}
	case "v1":
		var records []string
		for _, h := range d.inventory(". - " + rest).Hosts {
			records = append(records, fmt.Sprintf(`{"workspace": "default", "name": %q, "ids": %q}`, h.Name, h.Tie.IDs))
		}
		d.write("snapshot.json", `{"version": 1, "hosts": [`+strings.Join(records, ",")+`]}`)
	case "config":
		d.scope.Config = rest
		d.write(rest, "")
	case "touch":
		d.write(rest, "")
	case "rm":
		_ = os.Remove(filepath.Join(d.scope.Dir, rest))
	case "reach":
		d.scope.Reach = map[string]Reach{"whole": Whole, "some": SomeSources, "part": PartOfState}[rest]
	default:
		d.Fatalf("unknown step %q", step)
	}
}

func TestStories(t *testing.T) {
	for name, steps := range map[string][]string{
		"one source of two": {
			"all a A w=1 x=2; b B y=3", "diff a A w=1 => gone:x", "all a A w=1", "diff a A w=1; b B y=3",
		},
		"one of two copies": {
			"touch a", "touch b", "all a L w=1; b L y=3", "diff a L w=1", "all a L w=1", "prune a L w=1", "diff a L w=1; b L y=3",
		},
		"one of two with no lineage": {"all a - w; b - y", "diff a - w", "all a - w", "diff a - w; b - y"},
		"copies with the same names": {
			"all prod L w=1 x=2", "empty staging L w=3", "diff staging L w=3 => new:w", "all staging L w=3",
			"diff prod L w=1 x=2", "diff staging L w=3",
		},
		"one of two sources in a state": {
			"all a A w=1 y=2; a A", "reach part", "diff a A w=1", "all a A w=1", "prune a A w=1", "empty a A w=1",
			"reach whole", "diff a A w=1 y=2 => new:w",
		},
		"a folder pointed at staging": {
			"all . P w=1 x=2", "diff . S w=3 => new:w", "empty . S w=3", "all . S w=3", "prune . S", "diff . P w=1 x=2",
		},
		"a stack started afresh": {"all . OLD w=100 x", "diff . FRESH w=100 x => new:w new:x"},
		"a moved folder": {
			"all old L w=1 x=2 y=3", "diff new L w=1 x=9 => recreated:x gone:y",
			"mark new L w=1 x=9", "count 3", "diff new L w=1 x=9 => recreated:x gone:y", "all new L w=1 x=9", "count 2",
		},
		"a source that was stored with its workspace": {
			"touch db", "all db(workspace) L w=1 x=2 y=3", "diff db L w=1 x=9 => recreated:x gone:y", "all db L w=1 x=9", "count 2",
		},
		"two ways to one state": {
			"all . L w=1 x=2", "diff piped L w=1 x=2", "mark piped L w=5 x=2", "diff . L w=5 x=2",
			"all piped L w=5 x=2", "diff . L w=6 => recreated:w gone:x", "empty . L w=5 x=2", "diff piped L w=5 => new:w",
		},
		"a provisioner": {
			"all . L w=1 x=2", "diff piped - w=1 x=5 => recreated:x", "all piped - x=5", "diff . L w=1 x=5",
		},
		"a provisioner cannot clear a reinstall": {
			"all . L w=1/a", "mark piped - w=1", "diff . L w=1/b => recreated:w",
		},
		"a reinstall and back": {
			"all . L w=1/a", "machine piped L w=1/b", "diff . L w=1/b", "diff . L w=1/a => recreated:w",
		},
		"a host handed to another stack": {
			"all a A w=1 x=2; b B", "diff a A x=2; b B w=1", "all a A x=2; b B w=1", "count 2",
		},
		"prune records nothing": {"all . L w=1 x=2 y=3", "prune . L w=1 x=9 z=4", "diff . L w=1 x=9 z=4 => recreated:x new:z"},

		"version 1 is taken over": {
			"v1 w=1 x=2 y=3", "diff . L w=1/a x=9 => recreated:x gone:y", "machine . L w=1/a x=9", "count 3",
			"diff . L w=1/b x=9 => recreated:w recreated:x gone:y", "mark . L x=9", "prune . L w=1/a x=9", "diff . L w=1/a x=9",
		},
		"version 1 keeps another source's": {
			"v1 w=1 y=3", "reach some", "diff a A w=1", "all a A w=1", "prune a A w=1", "reach whole", "diff a A w=1; b B y=3",
		},
		"version 1 keeps prod's": {
			"v1 w=1 x=2", "empty . S w=3", "diff . S w=3 => new:w", "all . S w=3", "diff . S w=3", "diff . P w=1 x=2",
		},
		"version 1 is emptied": {"v1 w=1", "empty . L w=1", "diff . L w=1 => new:w", "diff piped - w=1 => new:w"},

		"two configs of one state": {
			"config blue", "all . L w=1", "config green", "diff . L w=1 => new:w", "empty . L w=1", "config blue", "diff . L w=1",
		},
		"a renamed config": {
			"config old", "all . L w=1 x=2", "rm old", "config new", "diff . L w=5 x=2 => recreated:w",
			"machine . L w=5 x=2", "diff . L w=5 x=2", "count 2", "config third", "diff . L w=5 => new:w",
		},
		"two renamed configs of two states": {
			"config p", "all p P w=1", "config s", "all s S w=2", "rm p", "rm s",
			"config prod", "mark p P w=1", "diff p P w=1", "config staging", "diff s S w=2",
		},
		"two renamed configs of one state": {
			"config blue", "all . L w=1", "config green", "all . L w=1", "rm blue", "rm green", "config red", "diff . L w=1 => new:w",
		},
		"a deleted config leaves nothing to one with records": {
			"config blue", "all . L w=1", "config green", "empty . L w=1", "rm blue", "diff . L w=1 => new:w",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			for _, step := range steps {
				d.run(step)
			}
		})
	}
}

// Whatever is done to other states, a state's hosts are pending just if their machines were not marked.
func TestPendingIsWhatWasNotMarked(t *testing.T) {
	places := []string{". PROD", ". STAGING", "copy PROD", "saved -"}
	for name, text := range map[string]string{"rapid.seed": "1", "rapid.checks": "200", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, text); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(r *rapid.T) {
		d := newDesk(t)
		d.run("touch copy")
		d.run("touch saved")
		machines, marked, made := map[string]map[string]int{}, map[int]bool{}, 0
		state := func(place string) (text string, first int) {
			text = place
			for _, name := range []string{"a", "b", "c"} {
				if id := machines[place][name]; id != 0 {
					text, first = fmt.Sprintf("%s %s=%d", text, name, id), cmp.Or(first, id)
				}
			}
			return text, first
		}
		for _, place := range places {
			machines[place] = map[string]int{}
		}
		for range rapid.IntRange(1, 20).Draw(r, "steps") {
			place := rapid.SampledFrom(places).Draw(r, "place")
			name := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(r, "host")
			verb := rapid.SampledFrom([]string{"create", "create", "destroy", "all", "empty", "prune", "mark", "machine"}).Draw(r, "verb")
			text, first := state(place)
			switch {
			case verb == "create":
				made++
				machines[place][name] = made
			case verb == "destroy":
				delete(machines[place], name)
			case verb == "prune":
				d.run(verb + " " + text)
			case verb == "all", verb == "empty":
				d.run(verb + " " + text)
				for _, id := range machines[place] {
					marked[id] = verb == "all"
				}
			case first != 0:
				d.run(verb + " " + text)
				marked[first] = true
			}
		}
		for _, place := range places {
			text, _ := state(place)
			inv := d.inventory(text)
			for _, h := range inv.Hosts {
				if pending := d.compare(inv).Verdict(h).Pending(); pending == marked[machines[place][h.Name]] {
					r.Fatalf("%s: %s is pending: %v", text, h.Name, pending)
				}
			}
		}
	})
}

func TestSourceIsTheSameInEveryCheckout(t *testing.T) {
	dir := t.TempDir()
	for want, reading := range map[string]model.Reading{
		".":                  {Location: dir},
		"./infra/app":        {Location: filepath.Join(dir, "infra", "app")},
		"../app":             {Location: filepath.Join(dir, "..", "app")},
		"s3://b/app.tfstate": {Location: "s3://b/app.tfstate", Folder: dir},
		"./db":               {Location: "the pg backend", Folder: filepath.Join(dir, "db"), Label: "db (workspace w)"},
		"standard input":     {Location: "standard input"},
	} {
		if got := (Scope{Dir: dir}).source(reading); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestUnreadableDocuments(t *testing.T) {
	for text, says := range map[string]string{
		``:                                    "corrupt",
		`{"version": 1}`:                      "corrupt",
		`{"version": 1, "hosts": [], "x": 1}`: "corrupt",
		`{"version": 1, "hosts": [{"colour": "L"}]}`: "corrupt",
		`{"version": 2, "hosts": 1}`:                 "corrupt",
		`{"version": 2, "hosts": [{"x": 1}]}`:        "Upgrade",
		`{"version": 4, "hosts": "of a sort" }`:      "Upgrade",
	} {
		_, err := decode([]byte(text))
		if got := diag.From(err).Error(); !strings.Contains(got, says) {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func FuzzParseMachine(f *testing.F) {
	d := newDesk(f)
	inv := d.inventory(". L w=1/a")
	f.Add(d.compare(inv).machine(inv.Hosts[0]))
	f.Fuzz(func(t *testing.T, value string) {
		m, err := ParseMachine(value)
		if err != nil {
			return
		}
		ledger := Blank(Scope{Config: m.Config})
		ledger.MarkMachine(m)
		text, err := json.Marshal(ledger.document())
		if err != nil {
			t.Fatal(err)
		}
		if d, err := decode(text); err != nil || len(d.Hosts) != 1 {
			t.Fatalf("%v in %s", err, text)
		}
	})
}
