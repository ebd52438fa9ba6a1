//go:build unix

package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
)

// onMinIO is what a backend needs there: MinIO cannot say whose the keys are.
const onMinIO = "skip_requesting_account_id = true\nuse_lockfile = true\n"

func s3URL(key string) func(workspace string) string {
	return func(workspace string) string {
		if workspace == "default" {
			return "s3://states/" + key
		}
		return "s3://states/" + path.Join("env:", workspace, key)
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func TestS3OnMinIO(t *testing.T) {
	const key = "app/x.tfstate"
	server := startMinIO(t)
	store := server.store(key, onMinIO)
	store.url = s3URL(key)
	stack := applyRemoteStack(t, store)
	stack.checkDirectReads()
	source := []string{"--source", store.url("default")}
	list := append([]string{"--list"}, source...)

	t.Run("a URL needs no region and no path style", func(t *testing.T) {
		// For an IP address, the SDK would choose path style by itself.
		byName := "AWS_ENDPOINT_URL=" + strings.Replace(server.url, "127.0.0.1", "localhost", 1)
		wantIn(t, store.emptyFolder(t).with(byName).succeeds(list...), `"default-1"`)
	})

	t.Run("nor does it through Terraform", func(t *testing.T) {
		wantIn(t, stack.run(slices.Concat([]string{"tf-inventory", "--read", "terraform"}, list)...), `"default-1"`)
	})

	t.Run("a direct read minds no TF_ENCRYPTION", func(t *testing.T) {
		r := store.emptyFolder(t).with(`TF_ENCRYPTION=key_provider "pbkdf2" "other" {}`)
		wantIn(t, r.succeeds(append(list, "--read", "direct")...), `"default-1"`)
	})

	t.Run("items of backend_config add up", func(t *testing.T) {
		r := server.store("staging.tfstate", onMinIO).freshCheckout(t)
		r.write("own.yml", "sources: [{path: ., backend_config: [key="+key+"]}]")
		r.write("top.yml", "backend_config: [key="+key+"]")
		for _, config := range []string{"own.yml", "top.yml"} {
			added := r.with("TF_INVENTORY_BACKEND_CONFIG=max_retries=2")
			wantIn(t, added.succeeds(config, "--list", "--backend-config", "region=us-east-1"), `"default-1"`)
		}
	})

	t.Run("a slip shows no secret", func(t *testing.T) {
		r := store.emptyFolder(t)
		r.fails("is not KEY=VALUE", append(source, "--backend-config", "secret_key: +"+awsSecret)...)
		r.fails("does not follow an argument", append(source, "--backend-config", "QSBrZXkgaW4gYmFzZTY0IGZvcm0=")...)
		got := r.inventory("init", source[1], "--backend-config", "https_proxy=u:p@127.0.0.1:1")
		wantIn(t, got.stderr, "a config is no place for it")
	})

	t.Run("workspaces by a glob", func(t *testing.T) {
		r := store.freshCheckout(t)
		wantIn(t, r.succeeds("--list", "--workspace", "*"), `"default-1"`, `"prod-1"`)
		r.fails(`Did you mean "prod"?`, "--workspace", "prd")
	})

	t.Run("failures", func(t *testing.T) {
		r := store.emptyFolder(t)
		server.s3(http.MethodPut, "/states/blank", "")
		r.fails(`there is no object "app/y.tfstate"`, "--source", "s3://states/app/y.tfstate")
		r.fails(`the bucket "other" does not exist`, "--source", "s3://other/"+key)
		r.fails("is empty", "--source", "s3://states/blank")
		r.fails("needs both a bucket and a key", "--source", "s3://states")
		r.fails("cannot hold credentials", "--source", "s3://"+awsKey+":"+awsSecret+"@states/"+key)
		r.fails("Did you mean profile?", store.flags("--backend-config", "profil=x")...)
		for variable, want := range map[string]string{
			"AWS_ACCESS_KEY_ID=":                             "no AWS credentials were found",
			"AWS_ACCESS_KEY_ID=" + awsKey + "x":              "have expired (HTTP 403 InvalidAccessKeyId)",
			"AWS_SECRET_ACCESS_KEY=" + awsSecret + "x":       "SignatureDoesNotMatch",
			"AWS_SESSION_TOKEN=" + awsSecret:                 "session token",
			"AWS_PROFILE=gone":                               `profile "gone" does not exist`,
			"AWS_S3_ENDPOINT=" + server.url[len("http://"):]: "does not speak TLS",
		} {
			r.with(variable).fails(want, source...)
		}
	})

	t.Run("the right to get one object is enough", func(t *testing.T) {
		const policy = `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow",
			"Action": ["s3:GetObject"], "Resource": ["arn:aws:s3:::states/env:/prod/` + key + `"]}]}`
		role := fmt.Sprintf(`assume_role = { role_arn = "arn:aws:iam::111111111111:role/reader", policy = %q }`, policy)
		r := server.store(key, role).freshCheckout(t)
		wantIn(t, r.succeeds("--list", "--workspace", "prod"), `"prod-1"`)
		r.fails("no permission")
		r.fails("cannot list", "--workspace", "*")
	})

	t.Run("many stacks sign in once", func(t *testing.T) {
		const stacks = 20
		state := server.s3(http.MethodGet, "/states/"+key, "")
		config := []string{"sources:"}
		for i := range stacks {
			own := strings.NewReplacer("default-", fmt.Sprintf("s%d-", i), `"10.`, fmt.Sprintf(`"%d.`, 11+i))
			server.s3(http.MethodPut, fmt.Sprint("/states/many/", i), own.Replace(state))
			config = append(config, fmt.Sprintf("- {backend: s3, backend_config: [role.tfbackend, key=many/%d]}", i))
		}
		sts := server.tap()
		r := store.emptyFolder(t).with("AWS_ENDPOINT_URL_STS=" + sts.url)
		r.write("role.tfbackend", `bucket = "states"`+"\n"+`assume_role = { role_arn = "arn:aws:iam::111111111111:role/r" }`)
		r.write("many.yml", strings.Join(config, "\n"))
		wantIn(t, r.succeeds("--list", "--config", "many.yml"), `"s0-1"`, `"s19-1"`)
		if got := sts.count("POST /"); got != 1 {
			t.Errorf("the role was assumed %d times", got)
		}
	})

	t.Run("a held lock", func(t *testing.T) {
		checkS3Lock(stack, store.emptyFolder(t), "--source", store.url("prod"))
	})

	t.Run("the cache", func(t *testing.T) {
		front := server.tap()
		r := store.emptyFolder(t).with("AWS_ENDPOINT_URL=" + front.url)
		cached := append([]string{"--cache", "1h"}, list...)
		download := "GET /states/" + key
		first := r.succeeds(cached...)
		if got := front.count(download); got != 1 {
			t.Errorf("%d downloads at first", got)
		}
		if again := r.succeeds(cached...); again != first || front.count(download) != 0 {
			t.Errorf("an unchanged state was downloaded, or gave:\n%s", again)
		}
		r.with("AWS_SECRET_ACCESS_KEY=wrong").fails("SignatureDoesNotMatch", cached...)
		stack.apply("default", 3)
		wantIn(t, r.succeeds(cached...), `"default-2"`)
	})
}

func TestS3BlockThatDiffersFromTheRecord(t *testing.T) {
	t.Parallel()
	const prefix = `workspace_key_prefix = "spaces"`
	store := startMinIO(t).store("app.tfstate", onMinIO+"\n"+prefix)
	store.workspaces = []string{"default"}
	stack := applyRemoteStack(t, store)
	direct := []string{"tf-inventory", "--list", "--read", "direct"}

	// An argument that was removed is told from one that init was given.
	stack.write("main.tf", strings.Replace(store.mainTF(), prefix, "", 1))
	wantIn(t, stack.try(direct...).stderr, "workspace_key_prefix was removed from the files")
	stack.run("terraform", "init", "-reconfigure", "-backend-config=workspace_key_prefix=spaces")
	wantIn(t, stack.run(direct...), `"default-1"`)

	// Where init overrode the block, only Terraform can tell that it is unchanged.
	stack.write("main.tf", strings.Replace(store.mainTF(), "app.tfstate", "staging.tfstate", 1))
	stack.run("terraform", "init", "-reconfigure", "-backend-config=key=app.tfstate")
	stack.run("tf-inventory", "init")
	wantIn(t, stack.run("tf-inventory", "check"), "OK: 2 hosts", "`terraform state pull`")
}

// checkS3Lock checks that the holder of prod's lock is named only while an apply has it, even from the cache.
func checkS3Lock(stack *remoteStack, r *reader, source ...string) {
	r.Helper()
	holder := strings.TrimSpace(stack.run("id", "-un")) + "@"
	list := append([]string{"--list", "--cache", "1h"}, source...)
	r.succeeds(list...)
	release := stack.holdLock("prod")
	held := r.inventory(append(list, "--strict=false")...)
	wantIn(r.T, held.stdout, `"prod-1"`)
	wantIn(r.T, held.stderr, "lock", holder)
	r.fails(holder, list[1:]...)
	release()
	r.succeeds(list...)
}

func TestS3OverTLSWithOpenTofu(t *testing.T) {
	const key = "a b/100%/%20#1?x:y+é.tfstate"
	ca := newAuthority(t)
	server := startStrictMinIO(t, ca, "eu-west-1")
	customerKey := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("k", 32)))
	otherKey := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("o", 32)))
	env := append(server.env(), "AWS_CA_BUNDLE="+ca.certFile, "AWS_REGION=eu-west-1")

	t.Run("an odd key, and no workspace prefix", func(t *testing.T) {
		store := server.store(key, onMinIO+`workspace_key_prefix = ""`)
		store.program, store.env, store.workspaces = "tofu", env, []string{"prod"}
		store.url = func(workspace string) string { return "s3://states/" + workspace + "/" + key }
		applyRemoteStack(t, store).checkDirectReads()
		// The default workspace was never applied, so the glob must not match it.
		wantIn(t, store.freshCheckout(t).succeeds("--list", "--workspace", "*"), `"prod-1"`)

		r, source := store.emptyFolder(t), []string{"--source", store.url("prod")}
		r.with("AWS_REGION=us-west-2").fails("is in eu-west-1, not in us-west-2", source...)
		r.with("AWS_CA_BUNDLE=").fails("AWS_CA_BUNDLE", source...)
	})

	t.Run("a customer key", func(t *testing.T) {
		store := server.store("sealed.tfstate", onMinIO+"encrypt = true")
		store.program, store.workspaces = "tofu", []string{"default"}
		store.env = append([]string{"AWS_SSE_CUSTOMER_KEY=" + customerKey}, env...)
		store.secrets = append(store.secrets, customerKey, otherKey)
		applyRemoteStack(t, store).checkDirectReads()

		r := store.freshCheckout(t)
		r.with("AWS_SSE_CUSTOMER_KEY=").fails("needs encrypt = true")
		r.with("AWS_SSE_CUSTOMER_KEY=" + otherKey).fails("sse_customer_key")
	})
}

// moto has STS and DynamoDB, but checks no signature.
func TestS3OnMoto(t *testing.T) {
	const key = "x.tfstate"
	server := startMoto(t)
	server.dynamoDB("CreateTable", `{"TableName": "locks", "BillingMode": "PAY_PER_REQUEST",
		"KeySchema": [{"AttributeName": "LockID", "KeyType": "HASH"}],
		"AttributeDefinitions": [{"AttributeName": "LockID", "AttributeType": "S"}]}`)
	store := server.store(key, fmt.Sprintf(`
		endpoints           = { s3 = %[1]q, sts = %[1]q, iam = %[1]q, dynamodb = %[1]q }
		dynamodb_table      = "locks"
		allowed_account_ids = ["123456789012"]
		assume_role = {
		  role_arn     = "arn:aws:iam::123456789012:role/terraform"
		  session_name = "test"
		  external_id  = "outside"
		  duration     = "30m"
		}`, server.url))
	store.contents = func() string { return server.objects() + server.dynamoDB("Scan", `{"TableName": "locks"}`) }
	stack := applyRemoteStack(t, store)
	stack.checkDirectReads()

	t.Run("the account is that of the role", func(t *testing.T) {
		r := store.freshCheckout(t)
		const refused = `account "999999999999", and allowed_account_ids has only 123456789012`
		r.fails(refused, "--backend-config", `assume_role={ role_arn = "arn:aws:iam::999999999999:role/other" }`)
	})

	t.Run("web identity", func(t *testing.T) {
		web := server.store(key, `allowed_account_ids = ["123456789012"]`)
		web.secrets = append(web.secrets, "a-web-token")
		r := web.freshCheckout(t).with("AWS_ACCESS_KEY_ID=", "AWS_WEB_IDENTITY_TOKEN_FILE=token")
		r.write("token", "a-web-token")
		wantIn(t, r.with("AWS_ROLE_ARN=arn:aws:iam::123456789012:role/ci").succeeds("--list"), `"default-1"`)
		r.with("AWS_ROLE_ARN=arn:aws:iam::999999999999:role/ci").fails(`account "999999999999"`)
	})

	t.Run("a held lock", func(t *testing.T) {
		checkS3Lock(stack, store.freshCheckout(t), "--workspace", "prod")
	})

	t.Run("a state that was replaced by hand", func(t *testing.T) {
		server.s3(http.MethodPut, "/states/"+key, server.s3(http.MethodGet, "/states/"+key, "")+"\n")
		store.freshCheckout(t).fails("does not match its digest")
	})
}

func TestS3Playbook(t *testing.T) {
	need(t, "terraform", "sshd")
	eachAnsible(t, func(t *testing.T, path string) {
		runScripts(t, "s3", path, startMinIO(t).env()...)
	})
}
