//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// fleetOf returns a state whose host wN is the machine with the Nth id.
func fleetOf(serial int, ids ...string) string {
	hosts := object{}
	for i, id := range ids {
		hosts[fmt.Sprint("w", i)] = object{"ip": fmt.Sprint("10.8.0.", i+1), "id": id}
	}
	text, _ := json.Marshal(object{"version": 4, "lineage": "fleet", "serial": serial, "outputs": object{"web": object{"value": hosts}}})
	return string(text)
}

// team returns an empty runner whose config has a state and a snapshot in a folder of the bucket.
func (b bucket) team(t *testing.T, folder string) bucket {
	b.reader = &reader{&sandbox{t, t.TempDir(), b.env}, b.secrets, b.home}
	b.write(".tf-inventory.yml", fmt.Sprintf("sources: [%[1]s/default.tfstate]\noutputs: [web]\nsnapshot: %[1]s/record.json\n", b.root+folder))
	return b
}

// wantDiff checks the lines of diff, such as "new w0 recreated w1".
func (r *reader) wantDiff(want string, args ...string) {
	r.Helper()
	got := r.inventory(append(args, "diff")...)
	lines := regexp.MustCompile(`^No change.*`).ReplaceAllString(got.stdout, "")
	if strings.Join(strings.Fields(lines), " ") != want || got.status != 3*min(len(want), 1) {
		r.Errorf("diff %q: exit %d, want %q:\n%s%s", args, got.status, want, got.stdout, got.stderr)
	}
}

// refuses checks that a command stops with a message.
func (r *reader) refuses(want string, args ...string) {
	r.Helper()
	if got := r.inventory(args...); got.status == 0 || !strings.Contains(got.stderr, want) {
		r.Errorf("%q: exit %d, want a failure that says %q\n%s%s", args, got.status, want, got.stdout, got.stderr)
	}
}

// markOf returns the arguments by which a play would now mark a host.
func (r *reader) markOf(host string) []string {
	machine := regexp.MustCompile(`m1\.[\w-]+`).FindString(r.succeeds("--host", host))
	return []string{"snapshot", "--limit", host, "--machine", machine}
}

// checkSharedRecord takes the backend's key for a stack's workspace.
func (b bucket) checkSharedRecord(t *testing.T, key func(stack, workspace string) string) {
	t.Run("eight jobs at once", func(t *testing.T) { b.team(t, "busy").checkOverlap() })
	t.Run("a slow job", func(t *testing.T) { b.team(t, "slow").checkSlowJob() })
	t.Run("other objects", func(t *testing.T) { b.team(t, "odd").checkOtherObjects() })
	t.Run("globs", func(t *testing.T) { b.team(t, "live").checkSnapshotInGlob(key) })
	t.Run("moving a file there", func(t *testing.T) { b.team(t, "moved").checkImport() })
}

func (b bucket) checkOverlap() {
	ids := strings.Fields("a b c d e f g h")
	b.put("busy/default.tfstate", fleetOf(1, ids...))
	b.fails("the snapshot is missing")
	for _, revision := range []string{"r1", "r2"} { // first they race to create it, then to change it
		var jobs sync.WaitGroup
		for i := range ids {
			job := b.team(b.T, "busy")
			jobs.Go(func() {
				if got := job.inventory("snapshot", "--limit", fmt.Sprint("w", i), "--revision", revision); got.status != 0 {
					b.Errorf("job %d: %s", i, got.stderr)
				}
			})
		}
		jobs.Wait()
		b.wantDiff("", "--revision", revision)
	}
}

func (b bucket) checkSlowJob() {
	b.put("slow/default.tfstate", fleetOf(1, "a", "b"))
	b.succeeds("snapshot", "--empty")
	cached := []string{"--list", "--cache", "1h"}
	before, slow := b.succeeds(cached...), b.markOf("w0")
	b.succeeds("snapshot", "--limit", "w1")
	if b.succeeds(cached...) == before {
		b.Error("the cache hides a change to the snapshot")
	}
	b.put("slow/default.tfstate", fleetOf(2, "c", "b"))
	b.succeeds(b.markOf("w0")...)
	wantIn(b.T, b.inventory(slow...).stderr, "the snapshot has a newer machine: w0")
	b.wantDiff("")
	b.put("slow/default.tfstate", fleetOf(3, "d"))
	b.wantDiff("recreated w0 gone w1")
	wantIn(b.T, b.succeeds("snapshot", "--prune"), "Forgot 1 host")
}

func (b bucket) checkOtherObjects() {
	b.put("odd/default.tfstate", fleetOf(1, "a"))
	for content, want := range map[string]string{
		fleetOf(1, "z"): "a Terraform state, not a snapshot", `{"a": 1}`: "corrupt", "": "corrupt", `{"version": 9}`: "Upgrade",
	} {
		b.put("odd/record.json", content)
		b.refuses(want, "snapshot", "--empty")
		if got := b.get("odd/record.json"); got != content {
			b.Errorf("%q was replaced by %q", content, got)
		}
	}
	for _, key := range []string{"odd/default.tfstate", "odd/default.tflock"} {
		b.refuses("Terraform would take", "snapshot", "--snapshot", b.root+key)
	}
	b.refuses("does not exist", "snapshot", "--snapshot", strings.Replace(b.root, "states", "other", 1)+"record.json")
	b.refuses("cannot hold credentials", "diff", "--snapshot", b.root+"record.json?sig=s3cret")
}

func (b bucket) checkSnapshotInGlob(key func(stack, workspace string) string) {
	b.put(key("live/app", "prod"), fleetOf(1, "a"))
	b.write(".tf-inventory.yml", fmt.Sprintf(`{sources: ["%[1]slive/**"], outputs: [web], snapshot: %[1]slive/record}`, b.root))
	b.succeeds("snapshot")
	for _, name := range []string{"live/app/theirs.json", key("live/a", "default"), key("live/b", "prod")} {
		b.put(name, b.get("live/record"))
	}
	b.wantDiff("")
	b.wantDiff("", "--workspace", "prod")
	b.write("named.yml", "sources: ["+b.root+"live/app/theirs.json]")
	b.fails("this is a snapshot", "named.yml")
}

func (b bucket) checkImport() {
	const config = "#!/usr/bin/env tf-inventory\nsources: [terraform.tfstate]\noutputs: [web]\n"
	b.write("terraform.tfstate", fleetOf(1, "a", "b"))
	for host, name := range []string{"base.tfinv", "app.tfinv"} {
		b.write(name, config)
		b.succeeds(name, "snapshot", "--limit", fmt.Sprint("w", host))
	}
	shared := config + "snapshot: " + b.root + "moved/record.json#own\n"
	b.write("base.tfinv", shared)
	wantIn(b.T, b.succeeds("base.tfinv", "snapshot", "--import", ".tf-inventory.snapshot.json"), "Copied 2 records")
	local, err := os.ReadFile(filepath.Join(b.dir, ".tf-inventory.snapshot.json"))
	if must(b.T, err); b.get("moved/record.json") != string(local) {
		b.Errorf("the file has:\n%s\nand the bucket:\n%s", local, b.get("moved/record.json"))
	}

	// Another checkout lies elsewhere. A config that it lacks keeps its records.
	other := b.team(b.T, "moved")
	other.write("terraform.tfstate", fleetOf(1, "a", "b"))
	other.write("new.tfinv", shared)
	other.wantDiff("new w0 new w1", "new.tfinv")
	other.succeeds("new.tfinv", "snapshot")
	other.write("app.tfinv", shared)
	other.wantDiff("new w0", "app.tfinv")
	b.wantDiff("new w1", "base.tfinv")
	b.refuses("never replaces", "base.tfinv", "snapshot", "--import", ".tf-inventory.snapshot.json")
}

func s3Key(stack, workspace string) string {
	return strings.TrimPrefix("env:/"+workspace+"/"+stack+"/terraform.tfstate", "env:/default/")
}

// behind returns the variable that leads to the server through a proxy, which a function may stand in for.
func (s *awsServer) behind(serve func(w http.ResponseWriter, r *http.Request, server http.Handler)) string {
	target, err := url.Parse(s.url)
	must(s.t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serve(w, r, proxy) }))
	s.t.Cleanup(server.Close)
	return "AWS_ENDPOINT_URL=" + server.URL
}

func TestRecordOnMinIO(t *testing.T) {
	t.Parallel()
	server := startMinIO(t)
	b := server.bucket()
	b.checkSharedRecord(t, s3Key)

	t.Run("by the folder or the URL", func(t *testing.T) {
		// Only the folder's backend block says where the server is.
		checkout := server.store("app/terraform.tfstate", fmt.Sprintf(`endpoints = { s3 = "%s/" }`, server.url)).freshCheckout(t)
		checkout = checkout.with(server.behind(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.WriteHeader(http.StatusTeapot)
		}), "TF_WORKSPACE=prod")
		flags := []string{"--output", "web", "--snapshot", "s3://states/app/record.json"}
		byURL := append([]string{"--source", "s3://states/" + s3Key("app", "prod")}, flags...)
		runner := b.team(t, "app")
		b.put(s3Key("app", "prod"), fleetOf(1, "a", "b"))
		checkout.succeeds(append(flags, "snapshot")...)
		runner.wantDiff("", byURL...)
		b.put(s3Key("app", "prod"), fleetOf(2, "c"))
		runner.wantDiff("recreated w0 gone w1", byURL...)
		runner.succeeds(append(byURL, "snapshot")...)
		checkout.wantDiff("", flags...)
		checkout.refuses("Terraform would take", "snapshot", "--snapshot", "s3://states/"+s3Key("app", "next"))
	})

	t.Run("with only the right to read", func(t *testing.T) {
		r := b.team(t, "read")
		b.put("read/default.tfstate", fleetOf(1, "a"))
		r.succeeds("snapshot", "--empty")
		limitedTo := func(resource string) []string {
			policy := `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": ["s3:GetObject"], "Resource": ["arn:aws:s3:::` + resource + `"]}]}`
			r.write("role.tfbackend", fmt.Sprintf(`assume_role = { role_arn = "arn:aws:iam::111111111111:role/r", policy = %q }`, policy))
			return []string{"--backend-config", "role.tfbackend"}
		}
		r.wantDiff("new w0", limitedTo("*")...)
		r.refuses("Grant s3:PutObject", append(limitedTo("*"), "snapshot")...)
		r.refuses("cannot read the snapshot", append(limitedTo("*.tfstate"), "snapshot", "--empty")...)
		r.fails("there is no permission", append(limitedTo("*.tfstate"), "--strict=false")...)

		need(t, "ansible")
		r.write("site.yml", `[{hosts: all, gather_facts: false, tasks: [debug: {}]}]`)
		configure := []string{"configure", "site.yml"}
		r.reader = r.with("PATH=" + filepath.Dir(binary) + ":" + systemPath())
		r.write("group_vars/all.yml", "ansible_connection: local")
		got := r.inventory(append(limitedTo("*"), configure...)...)
		if got.status != 1 || strings.Contains(got.stdout, "PLAY") || !strings.Contains(got.stderr, "Grant s3:PutObject") {
			t.Errorf("exit %d, want a stop before the play:\n%s%s", got.status, got.stdout, got.stderr)
		}
		wantIn(t, r.inventory(configure...).stderr, "Recorded 1 host")
		r.wantDiff("")
	})

	t.Run("a kill at any request", func(t *testing.T) {
		r := b.team(t, "killed")
		b.put("killed/default.tfstate", fleetOf(1, "a", "b"))
		r.succeeds("snapshot", "--empty")
		for nth, killed := int32(1), true; killed; nth++ {
			var seen atomic.Int32
			started := make(chan *os.Process, 1)
			job := r.with(server.behind(func(w http.ResponseWriter, request *http.Request, proxy http.Handler) {
				if seen.Add(1) == nth {
					_ = (<-started).Kill()
				}
				proxy.ServeHTTP(w, request)
			})).command("tf-inventory", "snapshot", "--revision", fmt.Sprint(nth))
			must(t, job.Start())
			started <- job.Process
			killed = job.Wait() != nil && seen.Load() >= nth
			if got := r.inventory("diff", "--format", "json"); !regexp.MustCompile(`"new": \[\s*("w0",\s*"w1"\s*)?]`).MatchString(got.stdout) {
				t.Fatalf("after a kill at request %d, want all or nothing:\n%s%s", nth, got.stdout, got.stderr)
			}
		}
		r.wantDiff("")
	})
}

func TestRecordIsEncryptedAsTheState(t *testing.T) {
	t.Parallel()
	ca := newAuthority(t)
	server := startStrictMinIO(t, ca, awsRegion)
	r := server.bucket().with("AWS_CA_BUNDLE="+ca.certFile, "AWS_SSE_CUSTOMER_KEY="+strings.Repeat("k", 42)+"A=")
	r.write("empty.json", `{"version": 1, "hosts": []}`)
	flags := []string{"--source", "s3://states/app.tfstate", "--snapshot", "s3://states/record.json", "snapshot", "--import", "empty.json"}
	for range 2 { // the second reads what the first wrote
		r.succeeds(append(flags, "--backend-config", "encrypt=true")...)
	}
	r.refuses("cannot read the snapshot", flags...)
}

func TestRecordOnMoto(t *testing.T) {
	t.Parallel()
	server := startMoto(t)
	b := server.bucket().team(t, "app")
	b.put("app/default.tfstate", fleetOf(1, "a", "b", "c"))
	b.succeeds("snapshot", "--empty")

	// between has something happen before the nth request for the state, or the nth write.
	between := func(method, path string, nth int32, event func(w http.ResponseWriter, r *http.Request, server http.Handler)) *reader {
		var seen atomic.Int32
		return b.with(server.behind(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if r.Method == method && r.URL.Path == "/states/app/"+path && seen.Add(1) == nth {
				event(w, r, server)
				return
			}
			server.ServeHTTP(w, r)
		}))
	}
	const write = 2 // the first is the trial

	t.Log("another job records a newer machine and a new host, between this one's read and its write")
	slow := between(http.MethodPut, "record.json", write, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		b.put("app/default.tfstate", fleetOf(2, "x", "b", "c", "d"))
		b.inventory("snapshot", "--limit", "w0,w3")
		server.ServeHTTP(w, r)
	})
	wantIn(t, slow.inventory("snapshot").stderr, "newer machine: w0")
	b.wantDiff("")

	t.Log("a write gets through, and its answer is lost")
	between(http.MethodPut, "record.json", write, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		server.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusBadGateway)
	}).succeeds("snapshot", "--revision", "r1")
	b.wantDiff("", "--revision", "r1")

	t.Log("the server ignores conditions")
	before := b.get("app/record.json")
	b.with(server.behind(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		r.Header.Del("If-Match")
		server.ServeHTTP(w, r)
	})).refuses("ignores the conditions", "snapshot", "--empty")
	if after := b.get("app/record.json"); after != before {
		t.Errorf("the snapshot became:\n%s", after)
	}

	t.Log("the state's encryption applies")
	var sent atomic.Value
	between(http.MethodPut, "record.json", write, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		sent.Store(r.Header.Get("X-Amz-Server-Side-Encryption") + " " + r.Header.Get("X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id"))
		server.ServeHTTP(w, r)
	}).succeeds("snapshot", "--backend-config", "encrypt=true", "--backend-config", "kms_key_id=alias/states")
	wantIn(t, fmt.Sprint(sent.Load()), "aws:kms alias/states")

	t.Log("the snapshot is deleted during a run")
	between(http.MethodGet, "default.tfstate", 1, func(w http.ResponseWriter, r *http.Request, proxy http.Handler) {
		_, _ = server.send("s3", http.MethodDelete, "/states/app/record.json", "", nil) // it takes 204 for a failure
		proxy.ServeHTTP(w, r)
	}).refuses("has gone since this run read it", "snapshot", "--limit", "w0")
	b.fails("the snapshot is missing")
}

func TestRecordOnGCS(t *testing.T) {
	t.Parallel()
	g := startGoogleCloud(t)
	b := g.bucket(t)
	b.checkSharedRecord(t, func(stack, workspace string) string { return stack + "/" + workspace + ".tfstate" })
	r := b.team(t, "rights")
	b.put("rights/default.tfstate", fleetOf(1, "a"))
	r.succeeds("snapshot", "--empty")
	r.refuses("Terraform would take", "snapshot", "--snapshot", "gs://states/elsewhere/record.tfstate")
	r.with("GOOGLE_OAUTH_ACCESS_TOKEN=t0ken-getter").fails("cannot read the snapshot", "--strict=false")

	// A service account's token may write only if there is something to write.
	for command, writes := range map[string]bool{"--list": false, "snapshot": true} {
		visitors, _ := g.during(func() { r.with("GOOGLE_IMPERSONATE_SERVICE_ACCOUNT=ci@p.test").succeeds(command) })
		if slices.Contains(visitors, "a token to write") != writes {
			t.Errorf("%s: %q", command, visitors)
		}
	}
}

func TestRecordOnAzurite(t *testing.T) {
	t.Parallel()
	b := startAzureCloud(t).bucket(t)
	b.checkSharedRecord(t, func(stack, workspace string) string {
		return strings.TrimSuffix(stack+"/terraform.tfstateenv:"+workspace, "env:default")
	})
	r := b.team(t, "rights")
	b.put("rights/default.tfstate", fleetOf(1, "a"))
	r.succeeds("snapshot", "--empty")
	r.refuses("Terraform would take", "snapshot", "--snapshot", b.root+"elsewhere.tfstateenv:record")
	r.with(azureSAS(t, "r", time.Hour)...).refuses("to write (w)", "snapshot")
	r.with(azureSAS(t, "rw", time.Hour)...).succeeds("snapshot")
	r.wantDiff("")
}
