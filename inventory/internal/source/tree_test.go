package source

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestWhatCountsAsAStack(t *testing.T) {
	const (
		includesParent = "include { path = find_in_parent_folders() }"
		readsParent    = `locals { a = read_terragrunt_config("../terragrunt.hcl") }`
		emptyBackend   = "terraform {\nbackend \"s3\" {}\n}"
		ownBackend     = "terraform {\nbackend \"s3\" { key = \"k\" }\n}"
	)
	type files map[string]string
	for name, test := range map[string]struct {
		files files
		want  string // the stacks, and the states that none of them stands for
	}{
		"never applied":    {files{"app/main.tf": "", "docs/a.md": ""}, "app"},
		"in modules":       {files{"modules/vm/main.tf": emptyBackend, "_modules/a/b/main.tf": ""}, ""},
		"applied anyway":   {files{"modules/a/main.tf": ownBackend, "modules/b/terraform.tfstate": ""}, "modules/a modules/b"},
		"initialised":      {files{"modules/a/main.tf": emptyBackend, "modules/a/.terraform/terraform.tfstate": ""}, "modules/a"},
		"called":           {files{"app/main.tf": `module "m" { source = "../vm" }`, "vm/main.tf": ""}, "app"},
		"called in JSON":   {files{"app/main.tf.json": `{"module": {"m": {"source": "./vm"}}}`, "app/vm/main.tf": ""}, "app"},
		"from a registry":  {files{"app/main.tf": `module "m" { source = "vm" }`, "app/vm/main.tf": ""}, "app app/vm"},
		"a stack of units": {files{"prod/terragrunt.stack.hcl": ""}, "prod"},
		"called by a unit": {files{
			"app/terragrunt.hcl": `terraform { source = "${dirname(find_in_parent_folders("root.hcl"))}/catalog//vm" }`,
			"catalog/vm/main.tf": emptyBackend, "root.hcl": "",
		}, "app"},
		"shared by units":         {files{"terragrunt.hcl": "# units include this", "a/b/terragrunt.hcl": includesParent}, "a/b"},
		"included by none":        {files{"a/terragrunt.hcl": "", "a/b/terragrunt.hcl": ""}, "a a/b"},
		"included, with a module": {files{"a/terragrunt.hcl": `terraform { source = "x" }`, "a/b/terragrunt.hcl": includesParent}, "a a/b"},
		"included, and run":       {files{"a/terragrunt.hcl": "", "a/.terragrunt-cache/x": "", "a/b/terragrunt.hcl": includesParent}, "a a/b"},
		"a unit above units":      {files{"a/terragrunt.hcl": "include {}", "a/b/terragrunt.hcl": includesParent}, "a a/b"},
		"read, and not included":  {files{"a/terragrunt.hcl": "", "a/b/terragrunt.hcl": readsParent}, "a a/b"},
		"a stack's states":        {files{"a/main.tf": "", "a/state/x.tfstate": "", "a/terraform.tfstate.d/w/terraform.tfstate": ""}, "a"},
		"saved states":            {files{"a/terraform.tfstate": "", "a/x.tfstate": ""}, "a a/x.tfstate"},
	} {
		dir, tree := t.TempDir(), fstest.MapFS{}
		for file, text := range test.files {
			tree[file] = &fstest.MapFile{Data: []byte(text)}
		}
		if err := os.CopyFS(dir, tree); err != nil {
			t.Fatal(err)
		}
		var names []string
		_ = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, _ error) error {
			if isCache(entry.Name()) {
				return fs.SkipDir
			}
			names = append(names, name)
			return nil
		})
		sorted := newTree(dir, names)
		got := slices.DeleteFunc(names, func(name string) bool {
			return !sorted.isStack(name) && (!strings.HasSuffix(name, ".tfstate") || sorted.ownedByStack(name))
		})
		if !slices.Equal(got, strings.Fields(test.want)) {
			t.Errorf("%s: got %q, want %s", name, got, test.want)
		}
	}
}
