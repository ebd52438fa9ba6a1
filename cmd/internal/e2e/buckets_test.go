//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// A bucket is a real store that holds the states of many stacks.
type bucket struct {
	*reader
	root string // its URL, up to the key
	put  func(key, content string)
	get  func(key string) string
}

func stateOf(host, address string) string {
	return fmt.Sprintf(`{"version": 4, "serial": 2, "outputs": {"web_ips": {"value": {%q: %q}}}}`, host, address)
}

const unusedState = `{"version": 4, "serial": 1, "outputs": {}, "resources": []}`

func (b bucket) checkGlobs() {
	b.put("live/prod/eu/app/terraform.tfstate", stateOf("w", "10.1.0.1"))
	b.put("live/prod/us/app/terraform.tfstate", stateOf("w", "10.2.0.1"))
	b.put("live/prod/us/app/terraform.tfstate.backup", "not read")
	b.put("live/prod/us/app/terraform.tfstate.2026-01-01", "not read")
	b.put("live/prod/us/app.bak", "not read")
	b.put("live/prod/us/other.tflock", "not read")
	b.put("live/prod/README.md", "not read")
	b.put("live/dev/eu/app/terraform.tfstate", "damaged")
	const source = `sources: [{path: "%slive/{env}/{region}/**", exclude: [live/dev],
		name: "{region}", prefix: "{path}-"}]`
	b.write(".tf-inventory.yml", fmt.Sprintf(source, b.root))

	list := []string{"--list", "--cache", "1h"}
	wantIn(b.T, b.succeeds(list...), `"prod-eu-app-w"`, `"prod-us-app-w"`)
	b.put("live/prod/ap/app/terraform.tfstate", stateOf("w", "10.4.0.1"))
	wantIn(b.T, b.succeeds(list...), `"prod-ap-app-w"`)
	for _, picked := range []string{"us", b.root + "live/prod/us/app/terraform.tfstate", b.root + "live/*/us/**"} {
		got := b.succeeds("--list", "--source", picked)
		if !strings.Contains(got, `"prod-us-app-w"`) || strings.Contains(got, "prod-eu") {
			b.Errorf("--source %s gives:\n%s", picked, got)
		}
	}
	b.fails("live/dev/eu/app/terraform.tfstate", "--source", b.root+"l*/dev/**")
	b.fails("matches no state among the", "--source", b.root+"live/*/terraform.tfstate")

	b.fails(`the choice "su" of the glob matches no state`, "--source", b.root+"live/prod/{eu,su}/**")
	for exclude, want := range map[string]string{"dve": `"dve" in`, "./dev": "start of the key", "./d*": "start of the key"} {
		b.write("exclude.yml", fmt.Sprintf(`sources: [{path: "%slive/prod/**", exclude: [%s]}]`, b.root, exclude))
		b.fails(want, "exclude.yml")
	}
	b.write("exclude.yml", fmt.Sprintf(`sources: [{path: "%slive/**", exclude: [./live/dev, ./live/*/us, ap]}]`, b.root))
	b.wantHosts("10.1.0.1", "exclude.yml")
	b.put("copies/app.tfstate.prod", stateOf("w", "10.1.0.1"))
	b.fails("a state of its own or a copy", "--source", b.root+"copies/*")
}

// wantHosts checks the addresses of the inventory's hosts, in order.
func (b bucket) wantHosts(want string, args ...string) {
	b.Helper()
	got := regexp.MustCompile(`10\.\d+\.0\.\d+`).FindAllString(b.succeeds(append(args, "--list")...), -1)
	slices.Sort(got)
	if strings.Join(got, " ") != want {
		b.Errorf("%q gives %s, want %s", args, got, want)
	}
}

// checkWorkspaces takes the backend's key for a stack's workspace. The stack b has no default one.
func (b bucket) checkWorkspaces(key func(stack, workspace string) string) {
	b.put(key("ws/a", "default"), stateOf("w", "10.7.0.1"))
	b.put(key("ws/a", "prod"), stateOf("w", "10.7.0.2"))
	b.put(key("ws/b", "prod"), stateOf("w", "10.7.0.3"))
	b.put(key("ws/b", "old"), stateOf("w", "10.7.0.4"))
	b.put(key("elsewhere/c", "prod"), "not read")
	config := func(path, more string) string {
		b.write("ws.yml", fmt.Sprintf(`sources: [{path: "%s%s", prefix: "{path}-{workspace}-", %s}]`, b.root, path, more))
		return "ws.yml"
	}
	for _, path := range []string{"ws/**", key("ws/*", "default")} {
		b.wantHosts("10.7.0.2 10.7.0.3", config(path, "workspace: prod"))
		b.wantHosts("10.7.0.1 10.7.0.2 10.7.0.3", config(path, `workspace: "*", exclude: [old]`))
		b.wantHosts("10.7.0.2 10.7.0.3 10.7.0.4", config(path, `workspace: "{prod,old}"`))
		b.fails(`the choice "odl"`, config(path, `workspace: "{prod,odl}"`))
		b.fails(`the workspace "old" does not exist`, config(path, "workspace: old"))
	}
	b.wantHosts("10.7.0.1 10.7.0.2 10.7.0.3 10.7.0.4", config("ws/**", ""))
	b.wantHosts("10.7.0.1 10.7.0.2", config("ws/**", "exclude: [ws/b]"))
	b.fails(`"default" in`, config("ws/**", "exclude: [default]"))
	b.wantHosts("10.7.0.2 10.7.0.3 10.7.0.4", config("ws/**", `workspace: "*", exclude: [default]`))
	wantIn(b.T, b.succeeds(config("ws/**", ""), "--list", "--source", b.root+key("ws/b", "old")), `-old-w"`)
	b.fails("no state in the default workspace, only in old, prod", config(key("ws/*", "default"), ""))
	b.wantHosts("10.7.0.1", config(key("ws/*", "default"), "exclude: [ws/b]"))
}

func (b bucket) checkOddKeys() {
	b.put("odd [1]/a?b=c.v1", stateOf("odd", "10.3.0.1"))
	b.put("odd [1]/a-b=c.v1", "not read")
	wantIn(b.T, b.succeeds("--list", "--source", b.root+"odd [1]/a?b=*"), `"odd"`)
}

func (s *awsServer) bucket() bucket {
	return bucket{
		s.store("", "").emptyFolder(s.t), "s3://states/",
		func(key, content string) { s.s3(http.MethodPut, "/states/"+key, content) },
		func(key string) string { return s.s3(http.MethodGet, "/states/"+key, "") },
	}
}

func (g *googleCloud) bucket(t *testing.T) bucket {
	put := func(key, content string) {
		g.call(t, http.MethodPost, "/upload/storage/v1/b/states/o?uploadType=media&name="+url.QueryEscape(key), content)
	}
	get := func(key string) string {
		return g.call(t, http.MethodGet, "/storage/v1/b/states/o/"+url.PathEscape(key)+"?alt=media", "")
	}
	return bucket{g.store.emptyFolder(t), "gs://states/", put, get}
}

func (z *azureCloud) bucket(t *testing.T) bucket {
	path := func(key string) string { return (&url.URL{Path: "/testacct/states/" + key}).EscapedPath() }
	put := func(key, content string) {
		request, err := http.NewRequest(http.MethodPut, z.azurite.String()+path(key), strings.NewReader(content))
		must(t, err)
		request.Header.Set("Authorization", "Bearer "+entraToken("owner", "https://storage.azure.com"))
		request.Header.Set("X-Ms-Blob-Type", "BlockBlob")
		successfulBody(t, z.ca.client(), request)
	}
	get := func(key string) string { return z.call(t, http.MethodGet, path(key)) }
	return bucket{z.store.emptyFolder(t), "azurerm://testacct/states/", put, get}
}

func TestGlobsOnMinIO(t *testing.T) {
	t.Parallel()
	server := startMinIO(t)
	b := server.bucket()
	put := b.put
	b.checkGlobs()

	put("spaces/app.tfstate", stateOf("w", "10.6.0.1"))
	put("env:/blue/spaces/app.tfstate", stateOf("w", "10.6.0.2"))
	b.write("spaces.yml", `sources: [{path: "s3://states/**/spaces/*", name: "in_{workspace}", prefix: "{path}-"}]`)
	wantIn(t, b.succeeds("spaces.yml", "--list"), `"in_default"`, `"in_blue"`, `"blue-spaces-app-w"`)
	if got := b.succeeds("spaces.yml", "--list", "--workspace", "default"); strings.Contains(got, "10.6.0.2") {
		t.Errorf("the default workspace gives:\n%s", got)
	}

	put("env:/blue/spaces/only.tfstate", stateOf("w", "10.6.0.3"))
	wantIn(t, b.succeeds("spaces.yml", "--list", "--workspace", "blue"), "10.6.0.2", "10.6.0.3")

	b.checkWorkspaces(s3Key)
	b.write("ws.yml", `sources: [{path: "s3://states/ws/**", prefix: "{path}-{workspace}-"}]`)
	tap := server.tap()
	b.with("AWS_ENDPOINT_URL="+tap.url, "AWS_ENDPOINT_URL_S3="+tap.url).succeeds("ws.yml", "--list", "--workspace", "*")
	if got := tap.count("GET /states"); got != 2 {
		t.Errorf("the bucket was listed %d times, want once for the stacks and once for their workspaces", got)
	}
	put("own/prod/ws/d/terraform.tfstate", stateOf("w", "10.7.0.5"))
	b.wantHosts("10.7.0.5", "--source", "s3://states/ws/d*/*", "--workspace", "prod", "--backend-config", "workspace_key_prefix=own")

	const onAPage = 1000
	for i := range onAPage {
		put(fmt.Sprintf("many/%04d.txt", i), "")
	}
	put("many/last", stateOf("last", "10.5.0.1"))
	wantIn(t, b.succeeds("--list", "--source", "s3://states/many/*"), `"last"`)

	const policy = `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow",
		"Action": ["s3:GetObject"], "Resource": ["arn:aws:s3:::*"]}]}`
	role := fmt.Sprintf(`assume_role = { role_arn = "arn:aws:iam::111111111111:role/r", policy = %q }`, policy)
	b.write("role.tfbackend", role)
	b.fails(`cannot list the prefix "live/"`, "--backend-config", "role.tfbackend")
	b.fails("only the key", "--source", "s3://stat*/app.tfstate")
	b.fails("disagree on key", "--source", "s3://states/many/last", "--backend-config", "key=other")
	b.fails("disagree on bucket", "--backend-config", "bucket=other")
	b.fails("cannot hold credentials", "--source", "s3://states/*?X-Amz-Signature="+awsSecret)
}

func TestGlobsOnGCS(t *testing.T) {
	t.Parallel()
	b := startGoogleCloud(t).bucket(t)
	b.checkGlobs()
	b.checkOddKeys()
	b.with("GOOGLE_OAUTH_ACCESS_TOKEN=t0ken-getter").fails("storage.objects.list")

	b.checkWorkspaces(func(stack, workspace string) string { return stack + "/" + workspace + ".tfstate" })

	b.put("spaces/a/default.tfstate", unusedState)
	b.put("spaces/a/prod.tfstate", stateOf("prod", "10.5.0.1"))
	wantIn(t, b.succeeds("--list", "--source", "gs://states/spaces/**"), `"prod"`)
	b.put("spaces/b/default.tfstate", unusedState)
	b.fails("never applied", "--source", "gs://states/spaces/**")
}

func TestGlobsOnAzurite(t *testing.T) {
	t.Parallel()
	b := startAzureCloud(t).bucket(t)
	b.checkGlobs()
	b.checkOddKeys()
	b.with(azureSAS(t, "r", time.Hour)...).fails("to list (l)")
	b.fails("only the key", "--source", "azurerm://testacct/*/app.tfstate")

	b.checkWorkspaces(func(stack, workspace string) string {
		return strings.TrimSuffix(stack+"/terraform.tfstateenv:"+workspace, "env:default")
	})

	b.put("spaces/a.tfstate", unusedState)
	b.put("spaces/a.tfstateenv:prod", stateOf("prod", "10.5.0.1"))
	wantIn(t, b.succeeds("--list", "--source", b.root+"spaces/*"), `"prod"`)
	b.write("spaces.yml", `sources: [{path: "`+b.root+`spaces/*", name: "in_{workspace}", prefix: "{path}-"}]`)
	wantIn(t, b.succeeds("spaces.yml", "--list"), `"in_prod"`, `"a-prod-prod"`)
}
