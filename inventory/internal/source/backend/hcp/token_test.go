//go:build unix

package hcp

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func credentials(secret string) string {
	return fmt.Sprintf("credentials \"other.test\" { token = \"no\" }\r\ncredentials \"TFE.test\" { token = %q }\r\n", secret)
}

// atHome leaves the user with no token but what is in these files and variables.
func atHome(t *testing.T, files map[string]string, variables ...string) {
	home := os.Getenv("HOME")
	_ = os.Unsetenv("TF_TOKEN_tfe_test")
	for name, content := range files {
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	for _, variable := range variables {
		name, text, _ := strings.Cut(variable, "=")
		t.Setenv(name, strings.Replace(text, "~", home, 1))
	}
}

func TestTokens(t *testing.T) {
	type files = map[string]string
	const (
		rc        = ".terraformrc"
		login     = ".terraform.d/credentials.tfrc.json"
		loginJSON = `{"credentials": {"tfe.test": {"token": "login"}, "other.test": {"token": "no"}}}`
		useHelper = `credentials_helper "vault" { args = ["--a"] }` + "\n"
		helper    = ".terraform.d/plugins/terraform-credentials-vault"
		echoing   = "#!/bin/sh\necho \"{\\\"token\\\": \\\"$*\\\"}\"\n"
	)
	tests := map[string]struct {
		files           files
		variable        string
		secret, problem string
	}{
		"variable":        {files: files{login: loginJSON}, variable: "TF_TOKEN_TFE_TEST=env\r\n", secret: "env"},
		"login":           {files: files{login: loginJSON, rc: credentials("rc")}, secret: "login"},
		"last file":       {files: files{login: loginJSON, ".terraform.d/z.tfrc": credentials("z")}, secret: "z"},
		"main file":       {files: files{rc: "\ufeff" + useHelper + credentials("rc"), helper: echoing}, secret: "rc"},
		"named file":      {files: files{login: loginJSON, "ci": credentials("ci")}, variable: "TF_CLI_CONFIG_FILE=~/ci", secret: "ci"},
		"helper":          {files: files{rc: useHelper, helper: echoing, ".tofurc": credentials("tofu")}, secret: "--a get tfe.test"},
		"newest helper":   {files: files{rc: useHelper, helper + "_v1.9.0": "", helper + "_v1.10.0": echoing}, secret: "--a get tfe.test"},
		"OpenTofu":        {files: files{rc: "", ".tofurc": credentials("tofu")}, secret: "tofu"},
		"XDG":             {files: files{"x/opentofu/credentials.tfrc.json": loginJSON}, variable: "XDG_CONFIG_HOME=~/x", secret: "login"},
		"past a bad file": {files: files{rc: "{{", login: loginJSON}, secret: "login"},
		"none":            {variable: "TFE_TOKEN=s3cr3t", problem: "Set TF_TOKEN_tfe_test, or run `terraform login tfe.test`. TFE_TOKEN names no host"},
		"another host's":  {variable: "TF_TOKEN_tfe__test=s3cr3t", problem: "there is no token for tfe.test"},
		"empty":           {files: files{login: loginJSON}, variable: "TF_TOKEN_tfe_test=", problem: "in TF_TOKEN_tfe_test is empty"},
		"bad file":        {files: files{rc: "credentials \"tfe.test\" {\n token = s3cr3t\n}"}, problem: ".terraformrc: this CLI configuration is not valid at line 2"},
		"missing file":    {files: files{login: loginJSON}, variable: "TERRAFORM_CONFIG=~/ci", problem: "no such file"},
		"no helper":       {files: files{rc: useHelper}, problem: "is not installed"},
		"failing helper":  {files: files{rc: useHelper, helper: "#!/bin/sh\necho s3cr3t >&2; exit 1"}, problem: "failed: exit status 1"},
		"talking helper":  {files: files{rc: useHelper, helper: "#!/bin/sh\necho s3cr3t"}, problem: "did not print a JSON object"},
		"empty helper":    {files: files{rc: useHelper, helper: "#!/bin/sh\necho {}"}, problem: "there is no token"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, nil)
			atHome(t, test.files, strings.FieldsFunc(test.variable, func(r rune) bool { return r == ' ' })...)
			_, err := open(t, Cloud(), "{}").Stat(t.Context(), "prod")
			if test.problem != "" {
				says(t, err, test.problem)
			} else if err != nil || s.asked(prod)[0].Header.Get("Authorization") != "Bearer "+test.secret {
				t.Errorf("got %v after %v", err, s.requests)
			}
		})
	}
}

func TestHostBlockReplacesDiscovery(t *testing.T) {
	newSite(t, map[string]string{discovery: ""})
	const block = `host "tfe.test" { services = { "tfe.v2" = "https://tfe.test/api/" } }`
	atHome(t, map[string]string{".terraformrc": credentials("rc") + block})
	if status, err := open(t, Cloud(), "{}").Stat(t.Context(), "prod"); err != nil || status.Version != "sv-1" {
		t.Errorf("got %+v, %v", status, err)
	}
}
