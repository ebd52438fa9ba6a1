package terraform

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/source/terragrunt"
)

type arguments = map[string]any

func remoteState(backend string, config arguments) *terragrunt.RemoteState {
	return &terragrunt.RemoteState{Backend: backend, Config: config, Generate: &terragrunt.File{Path: "backend.tf"}}
}

func envVars(environ ...string) []terragrunt.Extra {
	return []terragrunt.Extra{{Commands: []string{"init"}, Variables: envMap(environ)}}
}

// resolved returns the backend of a unit with these files, as text.
func resolved(t *testing.T, content files, config terragrunt.Config) (string, error) {
	t.Helper()
	content["terragrunt.hcl"] = ""
	config.Dir = inFolder(t, content, "AWS_PROFILE=mine")
	config.DownloadDir = filepath.Join(config.Dir, "downloads")
	r := mustOpen(t, config.Dir, Options{}).resolve(&config, nil)
	b := r.unit.Backend
	text := b.Type + " " + literal(b.Values)
	if b.Type == localType {
		text = filepath.ToSlash(strings.TrimPrefix(b.statePath(DefaultWorkspace), config.Dir))
	}
	if r.unit.NeedsBinary() {
		text += " by the binary"
	}
	return text, refusal(r.obstacle)
}

func TestUnitLogin(t *testing.T) {
	role := terragrunt.Role{ARN: "r"}
	for name, c := range map[string]struct {
		config terragrunt.Config
		want   string
	}{
		"a role": {
			terragrunt.Config{RemoteState: remoteState("s3", nil), Role: terragrunt.Role{ARN: "r", SessionName: "s", Seconds: "900"}},
			`s3 {"assume_role":{"duration":"900s","role_arn":"r","session_name":"s"}}`,
		},
		"a token's role, then the backend's": {
			terragrunt.Config{RemoteState: remoteState("s3", arguments{"role_arn": "b"}), Role: terragrunt.Role{ARN: "r", Token: "t"}},
			`s3 {"assume_role_with_web_identity":{"role_arn":"r","web_identity_token":"t"},"role_arn":"b"}`,
		},
		"keys beat a role": {
			terragrunt.Config{RemoteState: remoteState("s3", arguments{"access_key": "k"}), Role: role}, `s3 {"access_key":"k"}`,
		},
		"two roles": {
			terragrunt.Config{RemoteState: remoteState("s3", arguments{"assume_role": arguments{"role_arn": "b"}}), Role: role},
			"error: assumes a second role",
		},
		"a role and a profile": {
			terragrunt.Config{RemoteState: remoteState("s3", arguments{"profile": "p"}), Role: role}, "error: its backend a profile",
		},
		"a role elsewhere than on AWS": {terragrunt.Config{RemoteState: remoteState("gcs", nil), Role: role}, "gcs {}"},
		"variables that change nothing": {
			terragrunt.Config{
				RemoteState: remoteState("s3", arguments{"region": "a"}),
				Extras:      envVars("AWS_REGION=b", "AWS_PROFILE=mine", "TF_VAR_x=1"),
			},
			`s3 {"region":"a"}`,
		},
		"another profile": {
			terragrunt.Config{RemoteState: remoteState("s3", nil), Extras: envVars("AWS_PROFILE=theirs")}, "s3 {} by the binary",
		},
		"a variable for an argument": {
			terragrunt.Config{RemoteState: remoteState("azurerm", nil), Extras: envVars("ARM_SUBSCRIPTION_ID=s")},
			`azurerm {"subscription_id":"s"}`,
		},
		"a variable that the binary may not be trusted with": {
			terragrunt.Config{RemoteState: remoteState("gcs", nil), Extras: envVars("GOOGLE_APPLICATION_CREDENTIALS=SECRET")},
			"error: set GOOGLE_APPLICATION_CREDENTIALS for the gcs backend",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := resolved(t, files{}, c.config)
			expect(t, got, err, c.want)
		})
	}
}

func TestUnitFiles(t *testing.T) {
	generate := func(file terragrunt.File) terragrunt.Config {
		file.Path = "backend.tf"
		return terragrunt.Config{Generated: []terragrunt.File{file}}
	}
	own, generated := s3(`key = "own"`), s3(`key = "generated"`)
	for name, c := range map[string]struct {
		files  files
		config terragrunt.Config
		want   string
	}{
		"overwritten": {files{"backend.tf": own}, generate(terragrunt.File{Contents: generated}), `s3 {"key":"generated"}`},
		"skipped":     {files{"backend.tf": own}, generate(terragrunt.File{Contents: generated, IfExists: "skip"}), `s3 {"key":"own"}`},
		"disabled":    {files{"backend.tf": own}, generate(terragrunt.File{Contents: generated, Disable: true}), `s3 {"key":"own"}`},
		"mocked":      {files{}, generate(terragrunt.File{Contents: generated, Mocked: true}), "error: the generated backend.tf uses"},
		"lost":        {files{}, generate(terragrunt.File{Mocked: true}), "error: the generated backend.tf uses"},
		"the unit's over the module's": {
			files{"module/a.tf": generated, "a.tf": own}, terragrunt.Config{Source: "./module"}, `s3 {"key":"own"}`,
		},
		"the module's tfvars": {
			files{
				"module/a.tofu":           s3(`key = var.key`) + "\nvariable \"key\" { default = \"weaker\" }",
				"module/terraform.tfvars": `key = "stronger"`,
			},
			terragrunt.Config{Source: "./module"}, "error: its module has a tfvars file",
		},
		"a state beside the configuration": {files{"terraform.tfstate": ""}, terragrunt.Config{}, "/terraform.tfstate"},
		"a path that leaves the copy": {
			files{}, terragrunt.Config{RemoteState: remoteState("local", arguments{"path": "../../../x.tfstate"})}, "/x.tfstate",
		},
		"-state": {
			files{},
			terragrunt.Config{Extras: []terragrunt.Extra{{Commands: []string{"apply"}, Arguments: []string{"-state=../../../y"}}}},
			"/y",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := resolved(t, c.files, c.config)
			expect(t, got, err, c.want)
		})
	}
}
