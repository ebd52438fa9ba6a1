package source

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source/sourcetest"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

type texts = sourcetest.Files

func stateWith(output string) string {
	return `{"version": 4, "serial": 1, "lineage": "l", "outputs": {"o": {"value": "` + output + `"}}}`
}

// flags takes words such as workspace=prod.
func flags(t *testing.T, words string) settings.Values {
	t.Helper()
	values := settings.Values{}
	for word := range strings.FieldsSeq(words) {
		name, text, _ := strings.Cut(word, "=")
		i := slices.IndexFunc(settings.Table(), func(row *settings.Row) bool { return row.Flag == name })
		if err := values.Add(settings.Table()[i], text); err != nil {
			t.Fatal(err)
		}
	}
	return values
}

func exclusions(t *testing.T, words string) []Exclusion {
	t.Helper()
	var all []Exclusion
	for word := range strings.FieldsSeq(words) {
		e, err := ParseExclusion(word)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, e)
	}
	return all
}

// prefixes opens specs, and returns the prefix of each source.
func prefixes(t *testing.T, specs []Spec, given settings.Values) (string, error) {
	t.Helper()
	sources, err := Open(t.Context(), specs, given, Input{})
	var all []string
	for _, s := range sources {
		all = append(all, s.Place().Fill(cmp.Or(s.Place().Prefix, "(unnamed)")))
	}
	return strings.Join(all, " "), err
}

func monorepo(t *testing.T) string {
	t.Helper()
	return sourcetest.InFolder(t, texts{
		"live/dev/app/terraform.tfstate":                           "",
		"live/prod/app/terraform.tfstate":                          "",
		"live/prod/db/main.tf":                                     "",
		"live/prod/db/terraform.tfstate.d/blue/terraform.tfstate":  "",
		"live/prod/db/terraform.tfstate.d/green/terraform.tfstate": "",
		"live/prod/db/.terraform/modules/m/main.tf":                "",
		"live/modules/vm/main.tf":                                  "",
		"two/a/main.tf":                                            "", "two/a/terraform.tfstate": "", "two/a/prod.tfstate": "",
		"two/b/main.tf": sourcetest.Block(`backend "local"`, `path = "b.tfstate"`), "two/b/b.tfstate": "",
		"saved/a.tfstate": "", "saved/a.tfstate.backup": "", "saved/b.json": "", "saved/notes.txt": "",
	})
}

func TestGlobsOnDisk(t *testing.T) {
	dir := monorepo(t)
	for _, c := range []struct{ path, exclude, flags, want string }{
		{"live/**", "", "", "dev-app/default prod-app/default prod-db/default"},
		{"live/*/app", "", "", "dev-app/default prod-app/default"},
		{"live/**", "app", "", "prod-db/default"},
		{"live/**", "./live/prod ./app*", "", "dev-app/default"},
		{"live/**", filepath.Join(dir, "live/prod"), "", "dev-app/default"},
		{"live/{dev,prod}/app", "dev", "", "prod-app/default"},
		{"saved/*", "", "", "a/default b.json/default"},
		{"live/prod/db", "", "workspace=*", "db/blue db/default db/green"},
		{"live/prod/db", "green ./b*", "workspace=[bg]*", "db/blue"},
		{"two/**", "", "", "error: a/prod.tfstate: by its name"},
		{"two/**", "prod.tfstate", "", "a/default b/default"},
		{"live/*/none", "", "", "error: matches no folder"},
		{"live/{dev,prd}/app", "", "", `error: the choice "prd"`},
		{"live/**", "./app", "", `error: "./app" in ` + "`exclude`"},
		{"live/prod/db", "", "workspace=red*", "error: no workspace matches"},
	} {
		t.Run(c.path+" "+c.exclude+" "+c.flags, func(t *testing.T) {
			spec := Spec{Location: c.path, Base: dir, Prefix: "{path}/{workspace}", Exclude: exclusions(t, c.exclude)}
			got, err := prefixes(t, []Spec{spec}, flags(t, c.flags))
			sourcetest.Expect(t, got, err, c.want)
		})
	}
}

func TestGlobsInBuckets(t *testing.T) {
	keys := map[string]string{
		"s3":      "env:/prod/live/a/s env:/prod/live/a/s.tflock env:/prod/live/b/s env:/prod/other/s live/a/s live/a/README.md",
		"gs":      "live/a/default.tfstate live/a/prod.tfstate live/a/prod.tflock live/b/prod.tfstate",
		"azurerm": "live/a/s live/a/senv:prod live/b/senv:prod",
	}
	for _, c := range []struct{ url, exclude, want string }{
		{"s3://b/live/**", "", "env:/prod/live/a/s live/a/s env:/prod/live/b/s"},
		{"s3://b/live/**", "prod", "live/a/s"},
		{"s3://b/live/**", "./live/a", "env:/prod/live/b/s"},
		{"s3://b/live/**", "de*", "env:/prod/live/a/s live/a/s env:/prod/live/b/s"},
		{"s3://b/live/a/*", "", "live/a/s"},
		{"s3://b/env:/*/live/*/s", "", "env:/prod/live/a/s env:/prod/live/b/s"},
		{"s3://b/live/*/s", "", "error: live/b/s: this stack has no state in the default workspace"},
		{"gs://b/live/*/prod.tfstate", "", "live/a/prod.tfstate live/b/prod.tfstate"},
		{"gs://b/live/**", "default.tfstate", "live/a/prod.tfstate live/b/prod.tfstate"},
		{"gs://b/live/*/default.tfstate", "", "error: no state in the default workspace"},
		{"azurerm://a/c/live/*/*", "", "live/a/s live/a/senv:prod live/b/senv:prod"},
		{"azurerm://a/c/live/**/s", "live/a/s", "live/b/senv:prod"},
	} {
		t.Run(c.url+" "+c.exclude, func(t *testing.T) {
			g, err := parseKeyGlob(c.url)
			if err != nil {
				t.Fatal(err)
			}
			scheme, _, _ := strings.Cut(c.url, ":")
			places, err := g.places(Spec{Location: c.url, Exclude: exclusions(t, c.exclude)}, strings.Fields(keys[scheme]))
			var got []string
			for _, place := range places {
				got = append(got, strings.TrimPrefix(place.Location, g.root))
			}
			sourcetest.Expect(t, strings.Join(got, " "), err, c.want)
		})
	}
}

func TestPick(t *testing.T) {
	dir := monorepo(t)
	config := []Spec{
		{Location: filepath.Join(dir, "live/{env}/*"), Base: dir, Name: "{env}", Prefix: "{path}", Exclude: exclusions(t, "db")},
		{Location: filepath.Join(dir, "saved/a.tfstate"), Name: "saved", Prefix: "old"},
		{Location: "s3://states/{team}/*.tfstate", Prefix: "{team}", Settings: flags(t, "backend-config=region=r")},
	}
	for typed, want := range map[string]string{
		"prod":                      "prod-app",
		"dev saved/a.tfstate":       "dev-app old",
		"live/dev/app":              "dev-app",
		"live/p*/*":                 "prod-app",
		"live/prod/db":              "prod-db",
		"saved/b.json":              "(unnamed)",
		"s3://states/red/a.tfstate": "red",
		"prd":                       `error: no source is named "prd"`,
		"live/{dev,prd}/app":        `error: the choice "prd"`,
	} {
		t.Run(typed, func(t *testing.T) {
			got, err := prefixes(t, Pick(config, strings.Fields(typed)), nil)
			sourcetest.Expect(t, got, err, want)
		})
	}
}

func TestOwnSettingsLieOverTheGivenOnes(t *testing.T) {
	sourcetest.InFolder(t, texts{"a.tfstate": ""})
	specs := []Spec{{Location: "a.tfstate", Settings: flags(t, "user=own")}, {Location: "*.tfstate"}}
	sources, err := Open(t.Context(), specs, flags(t, "user=given"), Input{})
	var got []string
	for _, s := range sources {
		got = append(got, settings.User.In(s.Place().Settings))
	}
	sourcetest.Expect(t, strings.Join(got, " "), err, "own given")
}

func describe(r route) string {
	switch r := r.(type) {
	case localRoute:
		if r.readsFile() {
			return "file"
		}
		return "local, by the binary"
	case binaryRoute:
		if r.through.Private {
			return "private " + r.through.Program.Names[0]
		}
		return r.through.Program.Names[0]
	}
	return "direct"
}

func TestRoutes(t *testing.T) {
	const record = ".terraform/terraform.tfstate"
	recorded := func(kind, config string) string {
		return `{"backend": {"type": "` + kind + `", "config": {` + config + `}}}`
	}
	http := sourcetest.Block(`backend "http"`, `address = "http://127.0.0.1:1/"`)
	initialised := texts{"a.tf": http, record: recorded("http", `"address": "http://127.0.0.1:1/"`)}
	local := sourcetest.Block(`backend "local"`, "")
	for name, c := range map[string]struct {
		files           texts
		flags, variable string
		want            string
	}{
		"no backend":                {texts{"a.tf": ""}, "", "", "file"},
		"local, asked otherwise":    {texts{"a.tf": ""}, "read=terraform", "", "local, by the binary"},
		"local, encrypted":          {texts{"a.tf": ""}, "", "TF_ENCRYPTION=x", "local, by the binary"},
		"local, init was told more": {texts{"a.tf": local, record: recorded("local", `"path": "x"`)}, "", "", "local, by the binary"},
		"moved to local, no init":   {texts{"a.tf": "", record: initialised[record]}, "", "", "terraform"},
		"fresh":                     {texts{"a.tf": http}, "", "", "direct"},
		"fresh, asked otherwise":    {texts{"a.tofu": http}, "read=terraform", "", "private tofu"},
		"fresh, encrypted":          {texts{"a.tf": http}, "", "TF_ENCRYPTION=x", "private tofu"},
		"another stack's key":       {texts{"a.tf": http}, "read=direct", "TF_ENCRYPTION=x", "direct"},
		"fresh, no direct reader":   {texts{"a.tf": sourcetest.Block(`backend "pg"`, "")}, "binary=own", "", "private own"},
		"fresh, incomplete":         {texts{"a.tf": sourcetest.S3(""), "x.tfbackend": ""}, "", "", "error: was chosen: x.tfbackend"},
		"initialised":               {initialised, "", "", "terraform"},
		"initialised, direct":       {initialised, "read=direct", "", "direct"},
		"initialised, with items":   {initialised, "backend-config=username=u", "", "direct"},
		"edited since init":         {texts{"a.tf": http, record: recorded("http", "")}, "read=direct", "", "error: disagree"},
		"a unit, by Terraform":      {texts{"a.tf": http, "terragrunt.hcl": ""}, "binary=terraform", "", "direct"},
		"a unit, direct":            {texts{"terragrunt.hcl": ""}, "read=direct", "", "error: only Terragrunt can tell"},
		"a hook's folder": {
			texts{"a.tf": http, "terragrunt.hcl": "", ".terragrunt-module-manifest": ""}, "read=terraform", "TG_CTX_TF_PATH=wrapped", "private wrapped",
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := sourcetest.InFolder(t, c.files, strings.Fields(c.variable)...)
			sources, err := Open(t.Context(), []Spec{{Location: dir}}, flags(t, c.flags), Input{})
			got := ""
			if err == nil {
				got = describe(sources[0].(stackSource).route)
			}
			sourcetest.Expect(t, got, err, c.want)
		})
	}
}

func TestWorkspaceThatIsChosen(t *testing.T) {
	dir := sourcetest.InFolder(t, texts{"a.tf": "", "selected/environment": "selected\n"})
	expect := func(given, want string) {
		t.Helper()
		got, err := prefixes(t, []Spec{{Location: dir, Prefix: "{workspace}"}}, flags(t, given))
		sourcetest.Expect(t, got, err, want)
	}
	expect("", "default")
	t.Setenv("TF_DATA_DIR", "selected")
	expect("", "selected")
	t.Setenv("TF_WORKSPACE", "variable")
	expect("", "variable")
	expect("workspace=flag", "flag")
}

func TestLocalBackendNeedsNoBinary(t *testing.T) {
	dir := sourcetest.InFolder(t, texts{
		"a.tf":                        sourcetest.Block(`backend "local"`, "path = \"own.tfstate\"\nworkspace_dir = \"spaces\""),
		"own.tfstate":                 stateWith("own"),
		"other.tfstate":               stateWith("other"),
		"secret.tfstate":              `{"serial": 1, "lineage": "l", "encrypted_data": "eA==", "encryption_version": "v0"}`,
		"spaces/qa/terraform.tfstate": stateWith("qa"),
	})
	read := func(given string) (string, error) {
		sources, err := Open(t.Context(), []Spec{{Location: dir}}, flags(t, "read=direct "+given), Input{})
		if err != nil {
			return "", err
		}
		reading, err := sources[0].Read(t.Context(), state.Need{})
		if err != nil {
			return "", err
		}
		return value.Text(reading.State.Outputs["o"].Value), nil
	}
	for given, want := range map[string]string{
		"":                                  "own",
		"workspace=q*":                      "qa",
		"workspace=qb":                      `error: "qb" does not exist`,
		"workspace=../qa":                   "error: not a valid workspace name",
		"backend-config=path=other.tfstate": "other",
		"backend-config=path=other.tfstate workspace=qa": "qa",
		"backend-config=path=none.tfstate":               "error: never applied",
		"backend-config=path=secret.tfstate":             "error: takes tofu to read",
		"backend-config=pth=other.tfstate":               `error: no argument "pth"`,
	} {
		got, err := read(given)
		sourcetest.Expect(t, got, err, want)
	}
}

func TestWorkspacesThatCannotBeListedAreNotTakenForNone(t *testing.T) {
	dir := sourcetest.InFolder(t, texts{"terraform.tfstate": stateWith("own")})
	if err := os.Symlink("terraform.tfstate.d", "terraform.tfstate.d"); err != nil { // not even root can list it
		t.Skip(err)
	}
	for given, want := range map[string]string{"": "default", "workspace=*": "error: cannot list the workspaces"} {
		got, err := prefixes(t, []Spec{{Location: dir, Prefix: "{workspace}"}}, flags(t, given))
		sourcetest.Expect(t, got, err, want)
	}
}

func TestTheFolderOfABackendIsNotItsServer(t *testing.T) {
	sourcetest.InFolder(t, nil, "AWS_PROFILE=", "AWS_ENDPOINT_URL=http://store.test:9000")
	const onS3 = "backend=s3 backend-config=bucket=states backend-config=key=app/terraform.tfstate"
	for _, given := range []string{onS3, onS3 + " read=terraform"} {
		got, err := prefixes(t, []Spec{{Prefix: "{folder}"}}, flags(t, given))
		sourcetest.Expect(t, got, err, "app")
	}
}
