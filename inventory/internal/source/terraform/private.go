package terraform

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
)

// A Private reads a backend without the user's init: each call runs init in a
// temporary folder, downloads nothing, and removes the folder. A local backend's
// file is read directly wherever a [Stack] would. It is safe for concurrent use.
//
// An unknown workspace is refused before it can be created. But init writes an
// empty state for a missing default workspace on gcs, azurerm and kubernetes, and
// on cloud and remote it creates a missing workspace of a fixed name. Only a
// direct reader can tell beforehand that those exist.
type Private struct{ stack *Stack }

// NewPrivate starts no process. The stack, if there is a checkout, gives the
// encryption and the choice of binary. Its own backend and options play no part.
func NewPrivate(b Backend, stack *Stack, options Options) *Private {
	b.Dir, _ = filepath.Abs(b.Dir) // fails only if the working directory is gone, as the read then does
	pinned := Stack{dir: b.Dir}
	if stack != nil {
		pinned = *stack
	}
	pinned.options = options
	pinned.pinned = &b
	return &Private{&pinned}
}

// At returns one of the backend's workspaces. For "" it is the default one, or the one that the backend names.
func (p *Private) At(workspace string) (*Stack, error) { return p.stack.At(workspace) }

// Workspaces lists those that exist.
func (p *Private) Workspaces(ctx context.Context) ([]string, error) { return p.stack.Workspaces(ctx) }

// privateBackend returns the backend to initialise privately, or nil if the binary can run in the stack's folder.
func (s *Stack) privateBackend() *Backend {
	if s.pinned != nil {
		return s.pinned
	}
	recorded := s.Recorded()
	if recorded.needsWorkspaceName() && s.CheckRecorded() == nil {
		return &recorded // terraform-exec drops TF_WORKSPACE, so the name must go into the block
	}
	_, err := os.Stat(filepath.Join(s.dataDir, "modules"))
	lacksModules := s.folder.modules && err != nil
	needsInit := !s.Initialised() && (s.folder.backend != nil || lacksModules)
	if local := s.localBackend(); local != nil && needsInit {
		return local
	}
	return nil
}

// needsWorkspaceName reports whether b is a cloud block that leaves its workspace to TF_WORKSPACE.
func (b Backend) needsWorkspaceName() bool {
	workspaces := blockFields(b.Values["workspaces"])
	return b.Type == cloudType && value.Text(workspaces["name"]) == "" && workspaces["tags"] == nil
}

// cliName returns what the binary calls a workspace, which on HCP Terraform may not be its own name.
func (b Backend) cliName(workspace string) string {
	workspaces := blockFields(b.Values["workspaces"])
	name := value.Text(workspaces["name"])
	switch {
	case b.Type == cloudType && name != "" && workspace == DefaultWorkspace:
		return name
	case b.Type == remoteType && workspace == name:
		return DefaultWorkspace
	case b.Type == remoteType:
		return strings.TrimPrefix(workspace, value.Text(workspaces["prefix"]))
	}
	return workspace
}

// required lists the arguments that backends with no direct reader must have, each with the variables that can stand in.
var required = []struct {
	backend, argument string
	variables         []string
}{
	{"consul", "path", nil},
	{"cos", "bucket", nil},
	{"cos", "region", []string{"TENCENTCLOUD_REGION"}},
	{"kubernetes", "secret_suffix", nil},
	{"oci", "bucket", nil},
	{"oci", "namespace", nil},
	{"oss", "bucket", nil},
	{"pg", "conn_str", []string{"PG_CONN_STR", "PGHOST", "PGPORT", "PGDATABASE", "PGUSER", "PGSERVICE"}},
}

// CheckRequired returns a [backend.Incomplete] if b has no direct reader and lacks an argument.
func (b Backend) CheckRequired() error {
	var missing backend.Incomplete
	for _, r := range required {
		inEnvironment := slices.ContainsFunc(r.variables, func(name string) bool { return os.Getenv(name) != "" })
		if r.backend == b.Type && value.Text(b.Values[r.argument]) == "" && !inEnvironment {
			missing = append(missing, r.argument)
		}
	}
	if len(missing) > 0 {
		return missing
	}
	return nil
}

// forReading returns b with the arguments that read a workspace and write nothing.
func (b Backend) forReading(workspace string) (Backend, error) {
	if err := b.CheckRequired(); err != nil {
		return Backend{}, err
	}
	values := backend.Values{}
	maps.Copy(values, b.Values)
	switch {
	case b.Type == "pg": // connecting would issue CREATE statements
		values["skip_schema_creation"] = true
		values["skip_table_creation"] = true
		values["skip_index_creation"] = true
	case b.Type == "consul": // reading any workspace but the default would lock it
		values["lock"] = false
	case b.Type == localType: // the private folder hides the states, which init would offer to move
		values["path"] = b.statePath(DefaultWorkspace)
		values["workspace_dir"] = b.workspaceDir()
	case b.needsWorkspaceName() && workspace == DefaultWorkspace:
		return Backend{}, diag.New("the cloud block names no workspace").
			Try("Choose one with --workspace or TF_WORKSPACE.")
	case b.needsWorkspaceName():
		values["workspaces"] = map[string]any{"name": workspace}
	}
	b.Values = values
	return b, nil
}

// privateSession returns a session in a temporary folder, initialised for a
// workspace. If the backend has only one, init selects that instead.
func (s *Stack) privateSession(ctx context.Context, b Backend, workspace string) (_ *session, err error) {
	b, err = b.forReading(workspace)
	if err != nil {
		return nil, err
	}
	files, secrets, err := s.privateFiles(b)
	if err != nil {
		return nil, err
	}
	folder, err := makePrivateFolder(b.Dir, files, workspace)
	if err != nil {
		return nil, diag.New("cannot prepare a temporary folder for init: %v", err).
			Try("Check TMPDIR and its free space.")
	}
	defer func() {
		if err != nil {
			folder.remove()
		}
	}()
	x, err := s.newSession(ctx, folder.dir)
	if err != nil {
		return nil, err
	}
	x.private = true
	x.close = folder.remove
	x.workspace = workspace
	x.arguments = b.Values
	x.secrets = secrets
	x.env["TF_DATA_DIR"] = folder.dataDir
	err = supervise(ctx, func(ctx context.Context) error {
		return x.Init(ctx, tfexec.Get(false), tfexec.PluginDir(folder.noPlugins))
	})
	// Once init has recorded the backend, it fails over the providers that the state
	// names. Any other failure from then on comes again with the read.
	recorded := readPointer(folder.dataDir).backend != ""
	if recorded && ctx.Err() == nil {
		return x, nil
	}
	return nil, x.failure(ctx, "init", cmp.Or(err, errors.New("it recorded no backend")))
}
