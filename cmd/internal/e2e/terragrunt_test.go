//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestTerragruntMonorepo(t *testing.T) {
	need(t, "terragrunt", "tofu", "git", "ansible")
	server := startMinIO(t)
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(repository, "testdata/scripts/monorepo"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Vars = append(env.Vars, environment(home, systemPath())...)
			env.Vars = append(env.Vars, server.env()...)
			return os.Mkdir(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"example": positive(example), "hosts": positive(hosts), "stops": positive(stops),
		},
	})
}

func TestTerragruntOnS3(t *testing.T) {
	need(t, "terraform", "terragrunt")
	server := startMinIO(t)
	store := server.store("app.tfstate", "skip_requesting_account_id = true")
	applyRemoteStack(t, store)
	unit := func(t *testing.T, more string) *reader {
		const config = `
			remote_state {
			  backend  = "s3"
			  generate = { path = "backend.tf", if_exists = "overwrite" }
			  config   = {
			    %s
			  }
			}
			%s`
		r := store.emptyFolder(t).with("PATH=" + systemPath())
		r.write("terragrunt.hcl", fmt.Sprintf(config, store.arguments, more))
		return r
	}
	variables := func(text string) string {
		return "terraform {\n extra_arguments \"e\" {\n commands = [\"init\", \"apply\"]\n env_vars = { " + text + " }\n}\n}"
	}

	t.Run("workspaces", func(t *testing.T) {
		r := unit(t, "")
		wantIn(t, r.succeeds("--list", "--workspace", "*"), `"default-1"`, `"prod-1"`)
		r.fails("does not exist", "--workspace", "staging")
		wantIn(t, unit(t, variables(`TF_WORKSPACE = "prod"`)).succeeds("--list"), `"prod-1"`)
	})

	t.Run("a hook that selects a workspace", func(t *testing.T) {
		r := unit(t, "terraform {\n before_hook \"w\" {\n commands = [\"apply\"]\n"+
			"execute = [\"tofu\", \"workspace\", \"select\", \"prod\"]\n}\n}")
		r.fails(`the hook "w" selects a workspace`)
		wantIn(t, r.succeeds("--list", "--workspace", "prod"), `"prod-1"`)
	})

	t.Run("the role is assumed", func(t *testing.T) {
		sts := server.tap()
		r := unit(t, `iam_role = "arn:aws:iam::111111111111:role/reader"`).with("AWS_ENDPOINT_URL_STS=" + sts.url)
		wantIn(t, r.succeeds("--list"), `"default-1"`)
		if got := sts.count("POST /"); got != 1 {
			t.Errorf("the role was assumed %d times", got)
		}
	})

	t.Run("the web identity is sent", func(t *testing.T) {
		// MinIO has no provider of identities to accept one.
		r := unit(t, "iam_role = \"arn:aws:iam::111111111111:role/ci\"\niam_web_identity_token = \"a-web-token\"")
		r.fails("web identity")
	})

	t.Run("a lock is seen although Terragrunt reads", func(t *testing.T) {
		r := unit(t, "").with("TG_TF_PATH=terraform")
		if got := r.try("terragrunt", "init"); got.status != 0 {
			t.Fatal(got.stderr)
		}
		server.s3(http.MethodPut, "/states/app.tfstate.tflock", `{"Operation": "OperationTypeApply"}`)
		r.fails("an apply holds the state's lock", "--read", "terraform")
		wantIn(t, r.succeeds("check", "--read", "terraform", "--ignore", "lock"), "terragrunt state pull")
	})
}
