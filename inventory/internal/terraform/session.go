package terraform

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"
)

// A session runs one stack's binary in an environment that cannot redirect a read.
type session struct {
	*tfexec.Terraform
	program string
	hooks   bool // the program may print text of its own
	env     map[string]string
	tempDir string
}

func (s *Stack) newSession() (*session, error) {
	binary, err := s.binary()
	if err != nil {
		return nil, err
	}
	tf, err := tfexec.NewTerraform(s.dir, binary)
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
	maps.Copy(env, envMap(os.Environ()))
	maps.DeleteFunc(env, func(name, _ string) bool { return strings.HasPrefix(name, "TF_CLI_ARGS") })
	maps.Copy(env, map[string]string{
		"CHECKPOINT_DISABLE": "1",
		"TF_INPUT":           "0",
		"TG_NON_INTERACTIVE": "true",
		"TG_NO_AUTO_INIT":    "true",
		"TG_NO_COLOR":        "true",
	})
	return &session{Terraform: tf, program: filepath.Base(binary), hooks: s.usesTerragrunt(), env: env}, nil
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

// useWorkspace makes the session read a workspace without selecting it.
// terraform-exec drops TF_WORKSPACE, so the selection is made in a temporary
// data directory that links to everything else in the real one.
func (x *session) useWorkspace(name, dataDir string) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot prepare a temporary data directory for the workspace: %w", err)
		}
	}()
	x.tempDir, err = os.MkdirTemp("", "tf-inventory-")
	if err != nil {
		return err
	}
	entries, _ := os.ReadDir(dataDir) // a stack that needs no init has none
	for _, entry := range entries {
		if entry.Name() == "environment" {
			continue
		}
		if err := os.Symlink(filepath.Join(dataDir, entry.Name()), filepath.Join(x.tempDir, entry.Name())); err != nil {
			return err
		}
	}
	x.env["TF_DATA_DIR"] = x.tempDir
	return os.WriteFile(filepath.Join(x.tempDir, "environment"), []byte(name), 0o600)
}

func (x *session) close() {
	_ = os.RemoveAll(x.tempDir) // it holds only links and the workspace's name
}
