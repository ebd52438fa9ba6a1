package terragrunt

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend/gcs"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/folder"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/sourcetest"
)

type texts = sourcetest.Files

var s3 = sourcetest.S3

type arguments = map[string]any

func remoteState(kind string, config arguments) *RemoteState {
	return &RemoteState{Backend: kind, Config: config, Generate: &File{Path: "backend.tf"}}
}

func envVars(environ ...string) []Extra {
	return []Extra{{Commands: []string{"init"}, Variables: folder.ParseEnv(environ)}}
}

// resolved returns the backend of a unit with these files, as text.
func resolved(t *testing.T, content texts, config Config) (string, error) {
	t.Helper()
	content["terragrunt.hcl"] = ""
	config.Dir = sourcetest.InFolder(t, content, "AWS_PROFILE=mine")
	config.DownloadDir = filepath.Join(config.Dir, "downloads")
	r := resolve(&config, Options{Types: []backend.Type{gcs.Type()}})
	b := r.unit.Backend
	text := b.Type + " " + syntax.Literal(b.Values)
	if b.Type == folder.Local {
		text = filepath.ToSlash(strings.TrimPrefix(b.StatePath(backend.DefaultWorkspace), config.Dir))
	}
	if r.unit.OwnLogin {
		text += " by the binary"
	}
	return text, refusal(r.obstacle)
}

func TestUnitLogin(t *testing.T) {
	role := Role{ARN: "r"}
	for name, c := range map[string]struct {
		config Config
		want   string
	}{
		"a role": {
			Config{RemoteState: remoteState("s3", nil), Role: Role{ARN: "r", SessionName: "s", Seconds: "900"}},
			`s3 {"assume_role":{"duration":"900s","role_arn":"r","session_name":"s"}}`,
		},
		"a token's role, then the backend's": {
			Config{RemoteState: remoteState("s3", arguments{"role_arn": "b"}), Role: Role{ARN: "r", Token: "t"}},
			`s3 {"assume_role_with_web_identity":{"role_arn":"r","web_identity_token":"t"},"role_arn":"b"}`,
		},
		"keys beat a role": {
			Config{RemoteState: remoteState("s3", arguments{"access_key": "k"}), Role: role}, `s3 {"access_key":"k"}`,
		},
		"two roles": {
			Config{RemoteState: remoteState("s3", arguments{"assume_role": arguments{"role_arn": "b"}}), Role: role},
			"error: assumes a second role",
		},
		"a role and a profile": {
			Config{RemoteState: remoteState("s3", arguments{"profile": "p"}), Role: role}, "error: its backend a profile",
		},
		"a role elsewhere than on AWS": {Config{RemoteState: remoteState("gcs", nil), Role: role}, "gcs {}"},
		"variables that change nothing": {
			Config{
				RemoteState: remoteState("s3", arguments{"region": "a"}),
				Extras:      envVars("AWS_REGION=b", "AWS_PROFILE=mine", "TF_VAR_x=1"),
			},
			`s3 {"region":"a"}`,
		},
		"another profile": {
			Config{RemoteState: remoteState("s3", nil), Extras: envVars("AWS_PROFILE=theirs")}, "s3 {} by the binary",
		},
		"a variable for an argument": {
			Config{RemoteState: remoteState("azurerm", nil), Extras: envVars("ARM_SUBSCRIPTION_ID=s")},
			`azurerm {"subscription_id":"s"}`,
		},
		"a variable that the binary may not be trusted with": {
			Config{RemoteState: remoteState("gcs", nil), Extras: envVars("GOOGLE_APPLICATION_CREDENTIALS=SECRET")},
			"error: set GOOGLE_APPLICATION_CREDENTIALS for the gcs backend",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := resolved(t, texts{}, c.config)
			sourcetest.Expect(t, got, err, c.want)
		})
	}
}

func TestUnitFiles(t *testing.T) {
	generate := func(file File) Config {
		file.Path = "backend.tf"
		return Config{Generated: []File{file}}
	}
	own, generated := s3(`key = "own"`), s3(`key = "generated"`)
	for name, c := range map[string]struct {
		files  texts
		config Config
		want   string
	}{
		"overwritten": {texts{"backend.tf": own}, generate(File{Contents: generated}), `s3 {"key":"generated"}`},
		"skipped":     {texts{"backend.tf": own}, generate(File{Contents: generated, IfExists: "skip"}), `s3 {"key":"own"}`},
		"disabled":    {texts{"backend.tf": own}, generate(File{Contents: generated, Disable: true}), `s3 {"key":"own"}`},
		"mocked":      {texts{}, generate(File{Contents: generated, Mocked: true}), "error: the generated backend.tf uses"},
		"lost":        {texts{}, generate(File{Mocked: true}), "error: the generated backend.tf uses"},
		"the unit's over the module's": {
			texts{"module/a.tf": generated, "a.tf": own}, Config{Source: "./module"}, `s3 {"key":"own"}`,
		},
		"the module's tfvars": {
			texts{
				"module/a.tofu":           s3(`key = var.key`) + "\nvariable \"key\" { default = \"weaker\" }",
				"module/terraform.tfvars": `key = "stronger"`,
			},
			Config{Source: "./module"}, "error: its module has a tfvars file",
		},
		"a state beside the configuration": {texts{"terraform.tfstate": ""}, Config{}, "/terraform.tfstate"},
		"a path that leaves the copy": {
			texts{}, Config{RemoteState: remoteState("local", arguments{"path": "../../../x.tfstate"})}, "/x.tfstate",
		},
		"-state": {
			texts{},
			Config{Extras: []Extra{{Commands: []string{"apply"}, Arguments: []string{"-state=../../../y"}}}},
			"/y",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := resolved(t, c.files, c.config)
			sourcetest.Expect(t, got, err, c.want)
		})
	}
}
