package pattern

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// inventoryOf takes groups as "name: host host >child", and the hosts of no group as ": host".
func inventoryOf(lines ...string) *model.Inventory {
	inv := new(model.Inventory)
	hosts := map[string]*model.Host{}
	for _, line := range lines {
		name, members, _ := strings.Cut(line, ":")
		g := &model.Group{Name: name}
		for member := range strings.FieldsSeq(members) {
			if child, ok := strings.CutPrefix(member, ">"); ok {
				g.Children = append(g.Children, child)
				continue
			}
			if hosts[member] == nil {
				hosts[member] = &model.Host{Name: member}
				inv.Hosts = append(inv.Hosts, hosts[member])
			}
			if name != "" {
				g.Hosts = append(g.Hosts, member)
				hosts[member].Groups = append(hosts[member].Groups, model.Membership{Group: name})
			}
		}
		if name != "" {
			inv.Groups = append(inv.Groups, g)
		}
	}
	slices.SortFunc(inv.Hosts, func(a, b *model.Host) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(inv.Groups, func(a, b *model.Group) int { return strings.Compare(a.Name, b.Name) })
	return inv
}

const everyHost = "app1 db1 db2 web1 web2 web3"

func fleet() *model.Inventory {
	return inventoryOf("web: web3 web1 web2", "db: db1 db2", "eu: web1 db1", "prod: db2 >web >db", "idle:", ": app1")
}

func oddNames() *model.Inventory {
	return inventoryOf("a: x1 x2", ": a[0] b:22 fe80::1 !bang @at ~tilde #hash café٣ ::1")
}

func names(s Selection) string { return strings.Join(model.Names(s.Hosts), " ") }

func writeFiles(t testing.TB, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestLimit(t *testing.T) {
	for pattern, want := range map[string]string{
		"all": everyHost, "*": everyHost, "ungrouped": "app1", "idle": "", "idle[3]": "",
		"db:web1": "db1 db2 web1", "db web1": "db1 db2 web1", " db , web1, ": "db1 db2 web1",
		"!prod": "app1", "&eu": "db1 web1", "!web1:&eu:prod": "db1", "web:!web1:web1": "web2 web3",
		"web[!1]": "web2 web3", "web[^1]": "web1", "??[12]*": "db1 db2", "web[3-1x2]": "web2", "web[!3-1]": "web1 web2 web3",
		"web[0]": "web3", "web[-1]": "web2", "web[0:1]": "web1 web3", "web[1:]": "web1 web2", "web[1:0]": "web1",
		"web[2:1]": "", "web[5:9]": "", "web[1:99999999999999999999]": "web1 web2", "web[1:2]:db[0]": "db1 web1 web2",
		"prod[0:1]": "db2 web3", "all[0]": "app1", "web*[3]": "web1",
		`~web\d`: "web1 web2 web3", "~db1|web1": "db1 web1", `~.*1\Z`: "app1 db1 web1", "~(?i)DB[2]": "db2", `~.*\bdb1`: "db1",
		"db1,localhost": "db1",
	} {
		got, err := Limit(fleet(), []string{pattern})
		if err != nil || names(got) != want || len(got.Notes) > 0 {
			t.Errorf("%s: got %q, %v, %v; want %q", pattern, names(got), got.Notes, err, want)
		}
	}
}

func TestRepeatedPatternsAreOneList(t *testing.T) {
	for want, patterns := range map[string][]string{everyHost: nil, "db2 web2 web3": {"!eu", "web:db1", "db2,"}} {
		selection, err := Limit(fleet(), patterns)
		if got := strings.Join(model.Names(selection.Hosts), " "); err != nil || got != want {
			t.Errorf("%q: got %q, %v", patterns, got, err)
		}
	}
}

func TestOddNames(t *testing.T) {
	for pattern, want := range map[string]string{
		"a[0]": "a[0]", "a[1]": "x2", "b:22": "b:22", "fe80::1": "fe80::1", "b:22,fe80::1": "b:22 fe80::1",
		"!bang": "!bang", "@at": "@at", "~tilde": "~tilde", "&b:22": "b:22", "a[0],x1,!a[0]": "x1",
		"a[[]0]*,": "a[0]", "localhost": "::1", "caf??": "café٣", `~caf\w\d$`: "café٣", `~caf[\w]`: "café٣",
	} {
		got, _ := Limit(oddNames(), []string{pattern})
		if names(got) != want {
			t.Errorf("%s: got %q, want %q", pattern, names(got), want)
		}
	}
	for _, pattern := range []string{`~caf\W`, `~caf.\D`, `~caf\b`, `~caf[\W]`} {
		if got, err := Limit(oddNames(), []string{pattern}); err == nil {
			t.Errorf("%s matches %q, and would not in Python", pattern, names(got))
		}
	}
}

func TestFiles(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("web1\r\ndb1\r\n")
	writeFiles(t, map[string]string{
		"plain": "web1\ndb1\n", "notepad": "\ufeffweb1\r\n\r\n  db1 ", "powershell": utf16, "my hosts": "eu",
		"terms": "# the first of each\n!web2\n~(?:web|db)x{,1}[12]{1,2}\n!db[1]\n", "empty": "\n",
	})
	for _, pattern := range []string{"@plain", "@notepad", "@powershell", "@my hosts,", "@terms", "@plain:&eu", "@empty,eu"} {
		got, err := Limit(fleet(), []string{pattern})
		if err != nil || names(got) != "db1 web1" {
			t.Errorf("%s: got %q, %v", pattern, names(got), err)
		}
	}
}

func TestRefusals(t *testing.T) {
	writeFiles(t, map[string]string{"empty": "\n", "stale": "web1\nweb9\n", "row": "web1 web2", "nested": "@stale", "posix": "~web[[:digit:]]"})
	for _, c := range []struct {
		pattern string
		kind    diag.Kind
		says    string
	}{
		{"prd", noMatch, `Did you mean "prod"`},
		{"all:!wbe", noMatch, `matches "!wbe"`},
		{"~eb", noMatch, "no host or group"},
		{"web:db,eu", noMatch, "not with both"},
		{"db1:22", noMatch, `matches "db1:22"`},
		{"db::[1:2]", noMatch, `matches "db::[1:2]"`},
		{"web[3]", noMatch, "with 3 hosts"},
		{"web[-4]", noMatch, "with 3 hosts"},
		{"app[12]", noMatch, "a position in a group"},
		{":", noMatch, "names no host"},
		{"@empty", noMatch, "empty: the file names no host"},
		{"@empty,!db", noMatch, "the file names no host"},
		{"@stale", noMatch, `stale:2: no host or group matches "web9"`},
		{"@row", noMatch, "a line of its own"},
		{"@nested", noMatch, `matches "@stale"`},
		{"@posix", noMatch, "no host or group"},
		{"@absent", diag.Malformed, "no file of hosts"},
		{"@.", diag.Malformed, "not a regular file"},
		{"web[", diag.Malformed, "do not pair up"},
		{"web:! db", diag.Malformed, "nothing follows the !"},
		{"~web(?!1)", diag.Malformed, `uses "(?!", which tf-inventory does not support`},
		{"~.(?<=w)", diag.Malformed, "does not support"},
		{`~(w)\1`, diag.Malformed, "does not support"},
		{`~(w)\12`, diag.Malformed, "does not support"},
		{"~w++", diag.Malformed, "does not support"},
		{"~w)(e", diag.Malformed, "is not valid"},
		{"~(?:web)", diag.Malformed, "A colon or a comma ends it"},
	} {
		got, err := Limit(fleet(), []string{c.pattern})
		if err == nil || len(got.Hosts) > 0 || diag.From(err)[0].Kind != c.kind || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %q and %#v", c.pattern, names(got), err)
		}
	}
}

func TestLimitNotesWhatSurprises(t *testing.T) {
	for _, c := range []struct{ pattern, want, note string }{
		{"a*", everyHost, "the group all"},
		{"!~a", "", "the group all"},
		{"u*", "app1", "the group ungrouped"},
		{"web[1-2]", "web1 web2", "by position"},
	} {
		got, err := Limit(fleet(), []string{c.pattern})
		if err != nil || names(got) != c.want || !strings.Contains(got.Notes.Error(), c.note) {
			t.Errorf("%s: got %q, %v, %v", c.pattern, names(got), got.Notes, err)
		}
	}
}

func TestAllow(t *testing.T) {
	writeFiles(t, map[string]string{"empty": ""})
	for _, c := range []struct{ pattern, want, note string }{
		{"web[!1]", "web2 web3", ""},
		{"*", everyHost, ""},
		{"all:!prod", "app1", ""},
		{"!prod", "app1", "starts from every host"},
		{"db,wbe", "db1 db2", `matches "wbe"`},
		{"wbe:!db", "", `matches "wbe"`},
		{"db:&ue", "", `matches "&ue"`},
		{"all:!bd", "", "no host is allowed"},
		{"web:!web[7]", "", "no host is allowed"},
		{"web[1-2]", "", "looks like a range of names"},
		{"all:!web[1-2]", "", "no host is allowed"},
		{"a*", "app1", "allows no host"},
		{"all:!a*", "", "every host in it"},
		{"@empty", "", "names no host"},
	} {
		got, err := Allow(fleet(), []string{c.pattern})
		noted := strings.Contains(got.Notes.Error(), c.note) && (c.note != "") == (len(got.Notes) > 0)
		if err != nil || names(got) != c.want || !noted {
			t.Errorf("%s: got %q, %v, %v", c.pattern, names(got), got.Notes, err)
		}
	}
	if got, err := Allow(fleet(), nil); err != nil || len(got.Hosts)+len(got.Notes) > 0 {
		t.Errorf("no pattern: got %v, %v", got, err)
	}
	if _, err := Allow(fleet(), []string{"web["}); err == nil {
		t.Error("a malformed pattern is no error")
	}
}

// Allocations stand in for time: a pass over the hosts for each line would allocate for each.
func TestLongFilesCostLinearly(t *testing.T) {
	for _, line := range []string{"h%d", "!h%d", "web[%d]", "gone%d"} {
		cost := func(n int) float64 {
			var hosts, file strings.Builder
			for i := range n {
				fmt.Fprintf(&hosts, " h%d", i)
				fmt.Fprintf(&file, line+"\n", i)
			}
			inv := inventoryOf("web:" + hosts.String())
			writeFiles(t, map[string]string{"hosts": file.String()})
			return bytesAllocated(func() { _, _ = Limit(inv, []string{"@hosts"}) })
		}
		if small, large := cost(1000), cost(10_000); large > 25*small {
			t.Errorf("%s: 1,000 lines allocate %.0f bytes, and 10,000 allocate %.0f", line, small, large)
		}
	}
}

func bytesAllocated(job func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	job()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func FuzzPattern(f *testing.F) {
	for _, seed := range []string{"web:&eu:!db[0]", "w*[1:],[!a-]?]", `~^(web|db)[\w-]{,2}\Z`, "fe80::[1:2]", "[::1]:22", "!a*"} {
		f.Add(seed)
	}
	inv := fleet()
	f.Fuzz(func(t *testing.T, pattern string) {
		if strings.Contains(pattern, "@") {
			t.Skip("it would read a file of this machine")
		}
		limited, err := Limit(inv, []string{pattern})
		for _, p := range diag.From(err) {
			if p.Fix == "" {
				t.Fatalf("a refusal with no kind or next step: %#v", p)
			}
		}
		if err != nil {
			return
		}
		allowed, err := Allow(inv, []string{pattern})
		if beyond := len(allowed.Hosts) - len(setOf(limited.Hosts).within(allowed.Hosts)); err != nil || beyond > 0 {
			t.Fatalf("Limit picks %q, and Allow %q: %v", names(limited), names(allowed), err)
		}
		none, err := Limit(inv, []string{"!all", pattern})
		if err != nil || len(none.Hosts) > 0 {
			t.Fatalf("it undoes an exclusion: %q, %v", names(none), err)
		}
	})
}

// noMatch is the kind of a problem with a pattern that is well formed.
const noMatch diag.Kind = ""
