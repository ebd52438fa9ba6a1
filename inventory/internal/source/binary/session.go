package binary

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/tempdir"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

// A session runs one stack's binary in an environment that cannot redirect a read.
type session struct {
	*tfexec.Terraform
	program   string
	wrapper   *Wrapper // nil for Terraform itself
	workspace string   // as the program calls it
	private   bool     // it runs in a temporary folder, not in the user's
	env       map[string]string
	secrets   []string // which no message may show, besides those in env
	close     func()   // removes its temporary folder, if it has one
}

// newSession returns one that runs in dir, with more variables than this process has.
func newSession(ctx context.Context, p Program, dir string, more folder.Env) (*session, error) {
	path, err := p.Path()
	if err != nil {
		return nil, err
	}
	tf, err := tfexec.NewTerraform(dir, path)
	if err != nil {
		return nil, err
	}
	// SetEnv rejects TF_VAR_*, which can hold OpenTofu's passphrase, and without
	// SetEnv no read can have a data directory of its own. It keeps the map that
	// it is given, so the map is filled after the check.
	env := map[string]string{}
	if err := errors.Join(tf.SetEnv(env), tf.SetEnableLegacyPipeClosing(true)); err != nil {
		return nil, err
	}
	_ = tf.SetWaitDelay(500 * time.Millisecond) // refused on Windows, where a command is killed at once
	if p.Wrapper != nil {
		maps.Copy(env, p.Wrapper.Env(ctx, path))
	} else {
		maps.Copy(env, folder.ParseEnv(os.Environ()))
	}
	maps.Copy(env, more)
	maps.DeleteFunc(env, func(name, _ string) bool { return strings.HasPrefix(name, "TF_CLI_ARGS") })
	maps.Copy(env, map[string]string{
		"CHECKPOINT_DISABLE":      "1",
		"TF_INPUT":                "0",
		"PG_SKIP_SCHEMA_CREATION": "true",
		"PG_SKIP_TABLE_CREATION":  "true",
		"PG_SKIP_INDEX_CREATION":  "true",
	})
	return &session{Terraform: tf, program: filepath.Base(path), wrapper: p.Wrapper, env: env, close: func() {}}, nil
}

// sessionAt returns a session for reading a workspace, which may not exist.
func (s Stack) sessionAt(ctx context.Context, workspace string) (*session, error) {
	workspace = s.Backend.CLIName(workspace)
	if s.Private {
		return s.privateSession(ctx, workspace)
	}
	x, err := newSession(ctx, s.Program, s.Folder.Dir, s.Folder.Env)
	if err != nil {
		return nil, err
	}
	x.workspace, x.secrets = workspace, s.Backend.Secrets()
	if s.Folder.BackendType() != folder.StateStore {
		x.skipProviders()
	}
	if workspace == cmp.Or(s.Folder.Selected, backend.DefaultWorkspace) {
		return x, nil
	}
	if err := x.useOwnDataDir(s.Folder.DataDir()); err != nil {
		x.close()
		return nil, diag.New("cannot prepare a temporary data directory for the workspace: %v", err).
			Try("Check TMPDIR and its free space.")
	}
	return x, nil
}

// useOwnDataDir makes the session read its workspace without selecting it.
// terraform-exec drops TF_WORKSPACE, so the selection is made in a temporary
// data directory that links to everything else in the real one.
func (x *session) useOwnDataDir(dataDir string) error {
	own, remove, err := tempdir.New()
	if err != nil {
		return err
	}
	x.close = remove
	entries, _ := os.ReadDir(dataDir) // a stack that needs no init has none
	for _, entry := range entries {
		if entry.Name() == folder.SelectionName {
			continue
		}
		if err := os.Symlink(filepath.Join(dataDir, entry.Name()), filepath.Join(own, entry.Name())); err != nil {
			return err
		}
	}
	x.env["TF_DATA_DIR"] = own
	return selectWorkspace(own, x.workspace)
}

func selectWorkspace(dataDir, name string) error {
	return os.WriteFile(filepath.Join(dataDir, folder.SelectionName), []byte(name), 0o600)
}
