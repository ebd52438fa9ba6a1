package export

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

func TestStagingIsClearedOnlyWhileNoRunIsAtWork(t *testing.T) {
	dir := t.TempDir()
	staging, run := filepath.Join(dir, stagingPrefix+"1"), lockOf(dir)
	err := errors.Join(os.Mkdir(staging, 0o700), os.WriteFile(filepath.Join(staging, "new0"), []byte("secret"), privateMode), run.RLock())
	if err := errors.Join(err, ClearAbandoned(dir)); err != nil {
		t.Fatal(err)
	}
	if got := Abandoned(dir); len(got) > 0 {
		t.Errorf("abandoned during the run: %q", got)
	}
	if err := run.Close(); err != nil {
		t.Fatal(err)
	}
	if got := Abandoned(dir); !slices.Equal(got, []string{staging}) {
		t.Errorf("abandoned after it: %q", got)
	}
	if err := ClearAbandoned(dir); err != nil || len(stagingFolders(dir)) > 0 {
		t.Errorf("left: %q, %v", stagingFolders(dir), err)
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
