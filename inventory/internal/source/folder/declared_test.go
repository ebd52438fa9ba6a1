package folder

import (
	"errors"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/syntax"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/sourcetest"
)

type texts = sourcetest.Files

var block, s3 = sourcetest.Block, sourcetest.S3

func TestReadBackendConfig(t *testing.T) {
	dir := sourcetest.InFolder(t, texts{
		"a.tfbackend":   "bucket = \"a\"\nkey = \"k\"\nworkspaces {\n name = \"n\"\n}\n",
		"b.json":        `{"bucket": "${b}", "workspaces": {"prefix": "p"}, "retries": 3}`,
		"windows.hcl":   "\ufeffbucket = \"w\"\r\nkey = \"k\"\r\n",
		"utf16.hcl":     "\xff\xfea\x00=\x001\x00",
		"json-unnamed":  `{"key": null}`,
		"env=prod/x":    `bucket = "prod"`,
		"broken":        "a = 1\npassword = \"SECRET\n",
		"broken.json":   `{"password": SECRET}`,
		"unquoted":      "password = SECRET",
		"whole.tf":      s3(""),
		"doubled.hcl":   "workspaces {}\nworkspaces {}\n",
		"empty":         "",
		"folder/.keep":  "",
		"templated.hcl": `key = "a$${b}"`,
	})
	for items, want := range map[string]string{
		"a.tfbackend":                    `{"bucket":"a","key":"k","workspaces":{"name":"n"}}`,
		"a.tfbackend b.json":             `{"bucket":"$${b}","key":"k","retries":3,"workspaces":{"prefix":"p"}}`,
		"bucket=x windows.hcl key=a=b":   `{"bucket":"w","key":"a=b"}`,
		"key=k json-unnamed empty":       `{"key":null}`,
		"prefix= utf16.hcl":              `{"a":1,"prefix":""}`,
		"templated.hcl":                  `{"key":"a$${b}"}`,
		"unquoted password=p":            `{"password":"p"}`,
		dir + "/env=prod/x":              `{"bucket":"prod"}`,
		"./env=prod/x":                   "error: does not follow an argument's name",
		"postgres://u:SECRET@h/d?ssl=no": "error: does not follow an argument's name",
		"postgres://u:SECRET@h/d":        "error: item 1 of --backend-config is not KEY=VALUE",
		"key=k SECRET":                   "error: item 2 of --backend-config is not KEY=VALUE",
		"aSECRET=":                       "error: does not follow an argument's name",
		"none.tfbackend":                 `error: cannot read "none.tfbackend"`,
		"folder":                         `error: cannot read "folder"`,
		"broken":                         "error: broken:2: it does not parse",
		"broken.json":                    "error: broken.json:1: it does not parse",
		"unquoted":                       "error: unquoted:1: cannot tell the value of the backend's argument password",
		"whole.tf":                       "error: a backend block is not an argument",
		"doubled.hcl":                    "error: doubled.hcl:2: workspaces is given twice",
	} {
		t.Run(items, func(t *testing.T) {
			values, err := ReadBackendConfig(strings.Fields(items))
			sourcetest.Expect(t, syntax.Literal(values), err, want)
		})
	}
}

func TestDeclared(t *testing.T) {
	const env = "variable \"env\" { default = \"dev\" }\n"
	byEnv := s3(`key = var.env`) + env
	for name, c := range map[string]struct {
		files   texts
		items   []string
		environ []string
		want    string
	}{
		"no block": {files: texts{"a.tf": "", "x.tfbackend": ""}, want: `local {}`},
		"no block for the items": {
			files: texts{"a.tf": ""}, items: []string{"path=x"}, want: "error: no backend block",
		},
		"items on top, and init ignored": {
			files: texts{
				"a.tf":                         s3("bucket = \"b\"\nkey = \"k\""),
				".terraform/terraform.tfstate": `{"backend": {"type": "s3", "config": {"region": "r"}}}`,
			},
			items: []string{"key=other"}, want: `s3 {"bucket":"b","key":"other"}`,
		},
		"cloud": {
			files: texts{"a.tf": block("cloud", `workspaces { tags = ["a"] }`)}, want: `cloud {"workspaces":{"tags":["a"]}}`,
		},
		"JSON": {
			files: texts{"a.tf.json": `{"terraform": [{"backend": {"remote": {"//": "", "workspaces": [{"name": "n"}]}}}]}`},
			want:  `remote {"workspaces":[{"name":"n"}]}`,
		},
		"the last override replaces the block": {
			files: texts{"z.tf": s3(`bucket = "b"`), "a_override.tf": block("cloud", ""), "override.tf": s3(`key = "k"`)},
			want:  `s3 {"key":"k"}`,
		},
		"x.tofu hides x.tf": {files: texts{"x.tf": s3(""), "x.tofu": block(`backend "pg"`, "")}, want: `pg {}`},
		"two blocks":        {files: texts{"a.tf": s3(""), "b.tf": s3("")}, want: "error: a.tf:2 and b.tf:2 both say"},
		"a broken file":     {files: texts{"a.tf": s3(""), "b.tf": `a = "SECRET`}, want: "error: b.tf:1: it does not parse"},
		"state_store":       {files: texts{"a.tf": block(`state_store "x_y"`, "")}, want: "error: state_store"},

		"no file chosen": {
			files: texts{"a.tf": s3(""), "dev.tfbackend": "", "env/prod.s3.tfbackend": "", "a/b/deep.tfbackend": ""},
			want:  "error: was chosen: dev.tfbackend, env/prod.s3.tfbackend",
		},
		"chosen by the environment": {
			files:   texts{"a.tf": s3(""), "my prod.tfbackend": "bucket = \"b\"\nkey = \"k\""},
			environ: []string{`TF_CLI_ARGS_init=-upgrade -backend-config "my prod.tfbackend"`, "TF_CLI_ARGS=--backend-config=key=x"},
			want:    `s3 {"bucket":"b","key":"x"}`,
		},
		"items lie on top of the environment": {
			files: texts{"a.tf": s3("")}, items: []string{"key=k"},
			environ: []string{"TF_CLI_ARGS_init=-backend-config=bucket=b -backend-config=key=x"},
			want:    `s3 {"bucket":"b","key":"k"}`,
		},
		"an open quote": {
			files: texts{"a.tf": s3("")}, environ: []string{`TF_CLI_ARGS_init=-backend-config="a=SECRET`},
			want: "error: TF_CLI_ARGS_init has an unfinished quote",
		},

		"a default": {files: texts{"a.tf": byEnv}, want: `s3 {"key":"dev"}`},
		"an overridden default": {
			files: texts{"b.tf": byEnv, "a_override.tf": `variable "env" { default = "o" }`}, want: `s3 {"key":"o"}`,
		},
		"TF_VAR": {files: texts{"a.tf": byEnv}, environ: []string{"TF_VAR_env=[1]"}, want: `s3 {"key":"[1]"}`},
		"tfvars beat TF_VAR": {
			files:   texts{"a.tf": byEnv, "terraform.tfvars": `env = "t"`, "a.auto.tfvars.json": `{"env": "a"}`, "z.tfvars": `env = "z"`},
			environ: []string{"TF_VAR_env=e"}, want: `s3 {"key":"a"}`,
		},
		"flags beat tfvars": {
			files:   texts{"a.tf": byEnv, "a.auto.tfvars": `env = "a"`, "z.tfvars": `env = "z"`},
			environ: []string{"TF_CLI_ARGS_init=-var env=v -var-file=z.tfvars"}, want: `s3 {"key":"z"}`,
		},
		"locals and types": {
			files: texts{"a.tf": s3(`key = local.key`) + `
				variable "o" { type = object({ n = number, s = optional(string, "s") }) }
				locals {
					key   = "${path.module}/${local.o.n}/${local.o["s"]}"
					o     = var.o
					other = aws_instance.web.id
				}`},
			environ: []string{`TF_VAR_o={n = "07"}`}, want: `s3 {"key":"./7/s"}`,
		},
		"no value": {
			files: texts{"a.tf": s3(`key = var.k`) + `variable "k" {}`}, want: "error: argument key: var.k has no value",
		},
		"a value of the wrong type": {
			files: texts{"a.tf": s3(`key = var.k`) + `variable "k" { type = number }`}, environ: []string{"TF_VAR_k=SECRET"},
			want: "error: does not suit its type",
		},
		"a function":           {files: texts{"a.tf": s3(`key = lower("SECRET")`)}, want: "error: a.tf:3: cannot tell the value"},
		"a function, replaced": {files: texts{"a.tf": s3(`key = lower("K")`)}, items: []string{"key=k"}, want: `s3 {"key":"k"}`},
		"a cycle": {
			files: texts{"a.tf": s3(`key = local.a`) + "locals {\na = local.b\nb = local.a\n}"}, want: "error: depends on itself",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := mustRead(t, sourcetest.InFolder(t, c.files, c.environ...), "")
			t.Chdir(t.TempDir()) // init's paths start at the stack
			b, err := s.Declared(c.items)
			sourcetest.Expect(t, b.Type+" "+syntax.Literal(b.Values), err, c.want)
		})
	}
}

func TestTerraformSeesNoTofuFiles(t *testing.T) {
	dir := sourcetest.InFolder(t, texts{"x.tf": s3(""), "x.tofu": block(`backend "pg"`, "")})
	b, err := mustRead(t, dir, "/opt/terraform").Declared(nil)
	sourcetest.Expect(t, b.Type, err, "s3")
}

func TestCheckRecorded(t *testing.T) {
	const record = `{"backend": {"type": "cloud", "config": {"organization": "o", "token": null, "n": 3,
		"workspaces": {"name": null, "tags": {"value": ["b", "a"], "type": ["set", "string"]}}}}}`
	for declared, want := range map[string]string{
		block("cloud", "n = \"3\"\norganization = \"\""):     "",
		block("cloud", `workspaces { tags = ["a", "b"] }`):   "",
		block("cloud", `organization = upper("unknowable")`): "",
		block("cloud", `workspaces { tags = ["a"] }`):        "error: disagree on the backend's argument workspaces",
		block("cloud", `token = "SECRET"`):                   "error: disagree on the backend's argument token",
		s3(""):                                               `error: init recorded the "cloud" backend`,
	} {
		dir := sourcetest.InFolder(t, texts{"a.tf": declared, ".terraform/terraform.tfstate": record})
		sourcetest.Expect(t, "", mustRead(t, dir, "").CheckRecorded(), want)
	}
}

func TestAppliesRefuseOnlyTheirOwnWorkspace(t *testing.T) {
	applies := Applies{{workspace: "prod"}, {workspace: "qa", invokes: true}}
	for workspace, want := range map[string]error{"prod": errProvisioner, "qa": nil, "dev": nil} {
		if got := applies.Check(workspace); !errors.Is(got, want) {
			t.Errorf("%s: got %v, want %v", workspace, got, want)
		}
	}
}

func mustRead(t *testing.T, dir, program string) Folder {
	t.Helper()
	f, err := Read(dir, program)
	if err != nil {
		t.Fatal(err)
	}
	return f
}
