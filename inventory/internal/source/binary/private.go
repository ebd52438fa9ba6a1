package binary

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
)

// forReading returns b with the arguments that read a workspace and write nothing.
func forReading(b folder.Backend, workspace string) (folder.Backend, error) {
	if err := checkRequired(b); err != nil {
		return folder.Backend{}, err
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
	case b.Type == folder.Local: // the private folder hides the states, which init would offer to move
		values["path"] = b.StatePath(backend.DefaultWorkspace)
		values["workspace_dir"] = b.WorkspaceDir()
	case b.NeedsWorkspaceName() && workspace == backend.DefaultWorkspace:
		return folder.Backend{}, diag.New("the cloud block names no workspace").
			Try("Choose one with --workspace or TF_WORKSPACE.")
	case b.NeedsWorkspaceName():
		values["workspaces"] = map[string]any{"name": workspace}
	}
	b.Values = values
	return b, nil
}

// checkRequired asks for what says where the state is. Without it, Terraform may crash, or try a database on this machine.
func checkRequired(b folder.Backend) error {
	a := cloud.NewArguments(b.Values, b.Dir)
	if b.Type == "pg" && a.Text("conn_str", "PG_CONN_STR", "PGHOST", "PGPORT", "PGDATABASE", "PGUSER", "PGSERVICE") == "" {
		return cloud.Lacks("conn_str")
	}
	return a.Require(required[b.Type]...)
}

// required has the arguments of backends with no direct reader for which no variable can stand in.
var required = map[string][]string{
	"consul":     {"path"},
	"cos":        {"bucket"},
	"kubernetes": {"secret_suffix"},
	"oci":        {"bucket", "namespace"},
	"oss":        {"bucket"},
}

// privateSession returns a session in a temporary folder, initialised for a
// workspace. If the backend has only one, init selects that instead.
func (s Stack) privateSession(ctx context.Context, workspace string) (*session, error) {
	b, err := forReading(s.Backend, workspace)
	if err != nil {
		return nil, err
	}
	code, secrets, err := privateFiles(s.Folder, b)
	if err != nil {
		return nil, err
	}
	private, err := makePrivateFolder(b.Dir, code, workspace)
	if err != nil {
		return nil, diag.New("cannot prepare a temporary folder for init: %v", err).
			Try("Check TMPDIR and its free space.")
	}
	x, err := newSession(ctx, s.Program, private.dir, s.Folder.Env)
	if err != nil {
		private.remove()
		return nil, err
	}
	x.private, x.close = true, private.remove
	x.workspace = workspace
	x.secrets = slices.Concat(secrets, b.Secrets())
	x.env["TF_DATA_DIR"] = private.dataDir
	err = supervise(ctx, func(ctx context.Context) error {
		return x.Init(ctx, tfexec.Get(false), tfexec.PluginDir(private.noPlugins))
	})
	// Once init has recorded the backend, it fails over the providers that the state
	// names. Any other failure from then on comes again with the read.
	if folder.ReadRecord(private.dataDir).Type != "" && ctx.Err() == nil {
		return x, nil
	}
	x.close()
	return nil, x.failure(ctx, "init", cmp.Or(err, errors.New("it recorded no backend")))
}
