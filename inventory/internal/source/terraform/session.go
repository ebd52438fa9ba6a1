package terraform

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
	"github.com/tfinventory/tf-inventory/inventory/internal/source/terragrunt"
)

// A session runs one stack's binary in an environment that cannot redirect a read.
type session struct {
	*tfexec.Terraform
	program   string
	workspace string // as the program calls it
	hooks     bool   // the program may print text of its own
	private   bool   // it runs in a temporary folder, not in the user's
	env       map[string]string
	arguments backend.Values // the backend's, whose secrets no message may show
	secrets   []string       // others, besides those in env
	close     func()         // removes its temporary folder, if it has one
	// knownFault, if set, explains any failure without quoting what may be a secret.
	knownFault error
}

func (s *Stack) newSession(ctx context.Context, dir string) (*session, error) {
	binary, err := s.binary()
	if err != nil {
		return nil, err
	}
	tf, err := tfexec.NewTerraform(dir, binary)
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
	maps.Copy(env, s.environment(ctx, binary, dir))
	maps.DeleteFunc(env, func(name, _ string) bool { return strings.HasPrefix(name, "TF_CLI_ARGS") })
	maps.Copy(env, map[string]string{
		"CHECKPOINT_DISABLE":      "1",
		"TF_INPUT":                "0",
		"PG_SKIP_SCHEMA_CREATION": "true",
		"PG_SKIP_TABLE_CREATION":  "true",
		"PG_SKIP_INDEX_CREATION":  "true",
	})
	return &session{
		Terraform: tf,
		program:   filepath.Base(binary),
		hooks:     s.Terragrunt(),
		env:       env,
		arguments: s.pointer.values,
		close:     func() {},
	}, nil
}

func (s *Stack) environment(ctx context.Context, binary, dir string) map[string]string {
	if s.Terragrunt() {
		return terragrunt.Environment(ctx, binary, dir)
	}
	env := envMap(os.Environ())
	if s.unit != nil {
		maps.Copy(env, s.unit.variables)
	}
	return env
}

// lookupEnv is [os.LookupEnv], with a unit's own variables on top.
func (s *Stack) lookupEnv(name string) (string, bool) {
	if s.unit != nil {
		if text, set := s.unit.variables[name]; set {
			return text, true
		}
	}
	return os.LookupEnv(name)
}

func (s *Stack) getenv(name string) string {
	text, _ := s.lookupEnv(name)
	return text
}

func envMap(environ []string) map[string]string {
	env := make(map[string]string, len(environ))
	for _, entry := range environ {
		name, text, _ := strings.Cut(entry, "=")
		if name != "" {
			env[name] = text
		}
	}
	return env
}

// sessionAt returns a session for reading a workspace, which may not exist.
func (s *Stack) sessionAt(ctx context.Context, workspace string) (*session, error) {
	if b := s.privateBackend(); b != nil {
		return s.privateSession(ctx, *b, b.cliName(workspace))
	}
	x, err := s.newSession(ctx, s.dir)
	if err != nil {
		return nil, err
	}
	x.workspace = s.Recorded().cliName(workspace)
	if s.folder.backendType() != stateStore {
		x.skipProviders()
	}
	if x.workspace == cmp.Or(s.selected, DefaultWorkspace) {
		return x, nil
	}
	if err := x.useOwnDataDir(s.dataDir); err != nil {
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
		if entry.Name() == selectionName {
			continue
		}
		if err := os.Symlink(filepath.Join(dataDir, entry.Name()), filepath.Join(own, entry.Name())); err != nil {
			return err
		}
	}
	x.env["TF_DATA_DIR"] = own
	return selectWorkspace(own, x.workspace)
}
