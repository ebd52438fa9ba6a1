package snapshot

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestAMergeConflictIsNamed(t *testing.T) {
	_, err := decode([]byte("{\n<<<<<<< HEAD\n\"version\": 1\n=======\n\"version\": 2\n>>>>>>> theirs\n}"))
	if err == nil || !strings.Contains(err.Error(), "merge conflict") {
		t.Errorf("got %v", err)
	}
}

func TestVersion1IsWrittenBackAsTheNewest(t *testing.T) {
	d := newDesk(t)
	const record = `{"config":"a.tfinv","workspace":"w","name":"web","address":"192.0.2.1","resource":"a.b","ids":["1"]}`
	d.write("snapshot.json", `{"version":1,"hosts":[`+record+`]}`)
	d.update(func(*Ledger) {})
	text, err := os.ReadFile(d.path())
	if err != nil {
		t.Fatal(err)
	}
	if got, want := strings.Join(strings.Fields(string(text)), ""), `{"version":3,"hosts":[`+record+`]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// FuzzDocument checks that whatever opens can be saved, and then opens as the same.
func FuzzDocument(f *testing.F) {
	released, err := os.ReadFile("../../../testdata/snapshot-v1.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(released)
	f.Add([]byte(`{"version": 2, "hosts": [{"workspace": "w", "lineage": "l", "source": ".", "name": "a", "ids": ["1"]}],
		"complete": [{"workspace": "w", "lineage": "l", "source": "."}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		path := filepath.Join(t.TempDir(), "s.json")
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		before, err := Read(t.Context(), File(path), Scope{})
		if err != nil {
			return
		}
		if err := Update(t.Context(), File(path), Scope{}, func(*Ledger) {}); err != nil {
			t.Fatal(err)
		}
		after, err := Read(t.Context(), File(path), Scope{})
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(before.document(), after.document(), cmpopts.EquateEmpty(), cmp.AllowUnexported(Record{})); diff != "" {
			t.Fatalf("(-before +after):\n%s", diff)
		}
	})
}
