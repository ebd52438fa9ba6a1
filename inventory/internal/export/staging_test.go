package export

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

func TestOnlyADeadRunsStagingIsCleared(t *testing.T) {
	dir := t.TempDir()
	stage := func() staging {
		s, err := newStaging(dir)
		if err == nil {
			err = os.WriteFile(s.path(newPrefix, 0), []byte("secret"), privateMode)
		}
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	live, dead := stage(), stage()
	t.Cleanup(func() { _ = live.lock.Close() })
	if err := dead.lock.Close(); err != nil {
		t.Fatal(err)
	}
	if got := Abandoned(dir); !slices.Equal(got, []string{dead.dir}) {
		t.Errorf("abandoned: %q", got)
	}
	if err := ClearAbandoned(dir); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(live.path(newPrefix, 0)); err != nil {
		t.Error(err)
	}
	if got := stagingFolders(dir); !slices.Equal(got, []string{live.dir}) {
		t.Errorf("left: %q", got)
	}
}

func TestClearingNeverDisturbsARunThatIsStarting(t *testing.T) {
	dir := t.TempDir()
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			for range 200 {
				err := errors.Join(ClearAbandoned(dir),
					Apply(t.Context(), dir, []Change{{Path: filepath.Join(dir, "hosts"), fresh: []byte("new"), mode: sharedMode}}))
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	runs.Wait()
}
