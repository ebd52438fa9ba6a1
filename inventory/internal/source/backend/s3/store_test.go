package s3

import (
	"context"
	"crypto/md5"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tfinventory/tf-inventory/inventory/internal/source/backend"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

func TestRefusals(t *testing.T) {
	withKey := `"encrypt": true, "sse_customer_key": "` + strings.Repeat("A", 43) + `="`
	const region = "X-Amz-Bucket-Region"
	for _, c := range []struct {
		arguments string
		answer    http.HandlerFunc
		want      string
		noState   bool
	}{
		{"", refusal(404, "NoSuchKey", ""), `there is no object "app.tfstate" in the bucket "states"`, true},
		{"", refusal(404, "NoSuchKey", "", "X-Amz-Delete-Marker", "true"), "restore an earlier version", true},
		{"", refusal(403, "AccessDenied", "", region, "eu-west-1"), "no permission (HTTP 403 AccessDenied)", false},
		{withKey, refusal(403, "AccessDenied", ""), "wrong sse_customer_key", false},
		{"", refusal(404, "NoSuchBucket", ""), `the bucket "states" does not exist`, false},
		{"", refusal(403, "AccessDenied", "not authorized to perform: kms:Decrypt"), "kms:Decrypt", false},
		{"", refusal(403, "InvalidObjectState", ""), "InvalidObjectState", false},
		{"", refusal(400, "ExpiredToken", ""), "AWS_SECRET_ACCESS_KEY: the credentials are wrong, or have expired", false},
		{"", refusal(403, "InvalidAccessKeyId", ""), "have expired (HTTP 403 InvalidAccessKeyId)", false},
		{"", refusal(403, "SignatureDoesNotMatch", ""), "have expired (HTTP 403 SignatureDoesNotMatch)", false},
		{"", refusal(400, "InvalidToken", ""), "session token", false},
		{"", refusal(403, "RequestTimeTooSkewed", ""), "clock", false},
		{"", refusal(301, "PermanentRedirect", "", region, "eu-west-1"), "is in eu-west-1, not in us-east-1", false},
		{"", refusal(301, "PermanentRedirect", ""), "PermanentRedirect). Check the region", false},
		{"", refusal(400, "AuthorizationHeaderMalformed", "", region, "eu-west-2"), "AWS_REGION=eu-west-2", false},
		{"", refusal(400, "InvalidRequest", "stored using a form of Server Side Encryption"), "needs encrypt = true", false},
		{withKey, refusal(400, "InvalidRequest", "The encryption parameters are not applicable"), "sse_customer_key", false},
		{"", refusal(400, "InvalidArgument", ""), "400 InvalidArgument", false},
		{"", refusal(400, "SECRET", ""), "refused (HTTP 400)", false},
		{"", reply(403, "<html><p>Sign in", "Content-Type", "text/html"), "login page", false},
		{"", reply(404, "<html></html>", "Content-Type", "text/html"), "login page", false},
		{`"max_retries": 1`, refusal(503, "SlowDown", ""), "503", false},
	} {
		t.Run(c.want, func(t *testing.T) {
			f := newFake(t)
			f.on("GET", c.answer)
			if !c.noState {
				f.on("list", c.answer)
			}
			_, err := f.read(c.arguments)
			f.wantFailure(err, c.want)
			if _, got := errors.AsType[backend.NoState](err); got != c.noState {
				t.Errorf("NoState is %v for %v", got, err)
			}
		})
	}
}

func TestAnUnknownHostWithTheBucketInItsName(t *testing.T) {
	f := newFake(t)
	err := f.bucket("").failure(&net.DNSError{Name: "states.store.test", IsNotFound: true})
	f.wantFailure(err, "use_path_style = true")
}

func TestRetries(t *testing.T) {
	failing := refusal(http.StatusServiceUnavailable, "SlowDown", "")
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	f := newFake(t)
	f.on("GET", failing, hangUp, reply(http.StatusTooManyRequests, ""), object(emptyState, "v1"))
	f.mustRead("")

	f = newFake(t)
	f.on("GET", failing)
	_, err := f.read(`"max_retries": 2`)
	f.wantFailure(err, "503")
	if got := len(f.asked("GET")); got != 2 {
		t.Errorf("%d attempts, want 2", got)
	}
}

func TestStatDownloadsNothing(t *testing.T) {
	f := newFake(t)
	status, err := f.open("").Stat(t.Context(), "default")
	f.must(err)
	f.only("HEAD")
	if len(f.asked("GET")) > 0 || status.Version != "v1" || status != f.mustRead("") {
		t.Errorf("the status is %+v, after %d downloads", status, len(f.asked("GET")))
	}
}

func page(next string, keys ...string) http.HandlerFunc {
	var body strings.Builder
	fmt.Fprintf(&body, "<IsTruncated>%v</IsTruncated>", next != "")
	fmt.Fprintf(&body, "<NextContinuationToken>%s</NextContinuationToken>", next)
	for _, key := range keys {
		fmt.Fprintf(&body, "<Contents><Key>%s</Key></Contents>", key)
	}
	return reply(http.StatusOK, "<ListBucketResult>"+body.String()+"</ListBucketResult>")
}

func TestWorkspaces(t *testing.T) {
	for arguments, prefix := range map[string]string{
		"":                              "env:/",
		`"workspace_key_prefix": ""`:    "",
		`"workspace_key_prefix": "a/b"`: "a/b/",
	} {
		f := newFake(t)
		f.on("list",
			page("2", prefix+"qa/app.tfstate", prefix+"qa/app.tfstate.tflock", prefix+"x/other.tfstate"),
			page("3"),
			page("", prefix+"app.tfstate", prefix+"y/deep/app.tfstate", prefix+"prod/app.tfstate"))
		store := f.open(arguments)
		got, err := store.Workspaces(t.Context())
		f.must(err)
		if !slices.Equal(got, []string{"default", "prod", "qa"}) {
			t.Errorf("%s: %q", arguments, got)
		}
		if last := f.asked("list")[2].Form; last.Get("prefix") != prefix || last.Get("continuation-token") != "3" {
			t.Errorf("%s: asked for %v", arguments, last)
		}
		if got := store.Location("qa"); !strings.HasPrefix(got, "s3://states/"+prefix+"qa/app.tfstate ") {
			t.Errorf("%s: the location is %s", arguments, got)
		}

		f.on("HEAD", reply(http.StatusNotFound, ""))
		if got, _ := store.Workspaces(t.Context()); !slices.Equal(got, []string{"prod"}) {
			t.Errorf("%s, with no default state: %q", arguments, got)
		}
	}
}

func TestAListIsWholeOrAFailure(t *testing.T) {
	for _, c := range []struct {
		answer http.HandlerFunc
		want   string
	}{
		{refusal(http.StatusForbidden, "AccessDenied", ""), `cannot list the prefix "env:/"`},
		{page("again"), "goes in a circle"},
		{reply(http.StatusOK, "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>"), "not what its service sends"},
		{reply(http.StatusOK, "<html></html>", "Content-Type", "text/html"), "not what its service sends"},
	} {
		f := newFake(t)
		f.on("list", c.answer)
		_, err := f.open("").Workspaces(t.Context())
		f.wantFailure(err, c.want)
	}
}

func TestALaterPageMustSayWhetherItIsTheLast(t *testing.T) {
	for _, later := range []string{
		"<Fault><Code>InternalError</Code><Name>states</Name></Fault>",
		"<ListBucketResult><Name>states</Name><NextContinuationToken>3</NextContinuationToken></ListBucketResult>",
		"<ListBucketResult><Contents><Key>env:/b/app.tfstate</Key></Contents></ListBucketResult>",
	} {
		f := newFake(t)
		f.on("list", page("2", "env:/a/app.tfstate"), reply(http.StatusOK, later))
		_, err := f.open(`"max_retries": 1`).Workspaces(t.Context())
		f.wantFailure(err, "not what its service sends")
	}
}

func TestAListingThatIsCutShortIsAskedForAgain(t *testing.T) {
	f := newFake(t)
	f.on("list", reply(http.StatusOK, "<ListBucketResult><IsTrunc", "Content-Length", "999"), page("", "env:/a/app.tfstate"))
	got, err := f.open("").Workspaces(t.Context())
	if !slices.Equal(got, []string{"a", "default"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAKeyWithTwoSlashesIsReadAsOpenTofuWritesIt(t *testing.T) {
	for workspace, want := range map[string]string{"default": "/states/a//b", "prod": "/states/env:/prod/a/b"} {
		f := newFake(t)
		_, err := f.open(`"key": "a//b", "use_path_style": true`).Stat(t.Context(), workspace)
		if got := f.only("HEAD").URL.Path; err != nil || got != want {
			t.Errorf("asked for %s, want %s: %v", got, want, err)
		}
	}
}

func TestAWorkspaceCannotLeadToAnotherKey(t *testing.T) {
	f := newFake(t)
	for _, name := range []string{"..", ".", "a/b"} {
		_, err := f.open("").Workspace(name)
		f.wantFailure(err, "cannot be the name of a workspace")
	}
}

const (
	withTable  = `"dynamodb_table": "locks"`
	lockRecord = `{"ID": "1", "Operation": "OperationTypeApply", "Who": "ci@runner", "Created": "2026-01-02T03:04:05Z"}`
)

// table answers as DynamoDB does, from a function of the lock's ID.
func table(attribute string, lookUp func(id string) string) http.HandlerFunc {
	type item map[string]struct{ S string }
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Key item }
		var response struct{ Item item }
		_ = json.NewDecoder(r.Body).Decode(&request)
		if text := lookUp(request.Key["LockID"].S); text != "" {
			response.Item = item{attribute: {text}}
		}
		_ = json.NewEncoder(w).Encode(response)
	}
}

func TestLocks(t *testing.T) {
	created := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	held := &backend.Lock{Operation: "OperationTypeApply", Who: "ci@runner", Created: created}
	inTable := table("Info", func(id string) string { return map[string]string{"states/app.tfstate": lockRecord}[id] })
	for name, c := range map[string]struct {
		arguments, kind string
		answer          http.HandlerFunc
		want            *backend.Lock
	}{
		"a file":                {"", "lock", object(lockRecord, ""), held},
		"a garbled file":        {"", "lock", object("{", ""), &backend.Lock{}},
		"a file not in use":     {`"use_lockfile": false`, "lock", object(lockRecord, ""), nil},
		"no right to the file":  {"", "lock", refusal(403, "AccessDenied", ""), nil},
		"a table":               {withTable, "GetItem", inTable, held},
		"a table and no file":   {withTable + `, "use_lockfile": true`, "GetItem", inTable, held},
		"another state's item":  {withTable + `, "key": "other"`, "GetItem", inTable, nil},
		"no right to the table": {withTable, "GetItem", reply(400, `{"__type": "AccessDeniedException"}`), nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t)
			f.on(c.kind, c.answer)
			if got := f.mustRead(c.arguments); fmt.Sprint(got.Lock) != fmt.Sprint(c.want) || got.LockErr != nil {
				t.Errorf("the lock is %v, want %v: %v", got.Lock, c.want, got.LockErr)
			}
		})
	}
}

func TestAFailedLookAtTheLockIsADoubt(t *testing.T) {
	for name, c := range map[string]struct {
		arguments, kind string
		answer          http.HandlerFunc
	}{
		"failing":         {"", "lock", refusal(500, "InternalError", "")},
		"throttled":       {"", "lock", refusal(503, "SlowDown", "")},
		"a login page":    {"", "lock", reply(403, "<html>", "Content-Type", "text/html")},
		"hung up":         {"", "lock", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		"throttled table": {withTable, "GetItem", reply(400, `{"__type": "ThrottlingException"}`)},
		"no such table":   {withTable, "GetItem", reply(400, `{"__type": "ResourceNotFoundException"}`)},
		"garbled table":   {withTable, "GetItem", reply(200, `{"Item": [`)},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t)
			f.on(c.kind, c.answer)
			doubts := f.mustRead(c.arguments).Doubts()
			if len(doubts) != 1 {
				t.Fatalf("the doubts are %v", doubts)
			}
			f.wantFailure(doubts[0].Problem, "cannot tell whether an apply holds")
		})
	}
}

func TestTheLockOfAFirstApplyIsSeen(t *testing.T) {
	f := newFake(t)
	f.on("GET", refusal(404, "NoSuchKey", ""))
	f.on("lock", object(lockRecord, ""))
	if status, err := f.read(""); err == nil || len(status.Doubts()) != 1 {
		t.Errorf("got %+v, %v", status, err)
	}
}

func TestALockIsSeenAlsoIfHEADIsRefused(t *testing.T) {
	f := newFake(t)
	f.on("HEAD", reply(http.StatusMethodNotAllowed, ""))
	f.on("lock", object(lockRecord, ""))
	if status, err := f.open("").Stat(t.Context(), backend.DefaultWorkspace); err == nil || status.Lock == nil {
		t.Errorf("got %+v, %v", status, err)
	}
}

func TestTheLockIsSoughtDuringTheDownload(t *testing.T) {
	f := newFake(t)
	met := make(chan struct{})
	f.on("lock", func(w http.ResponseWriter, r *http.Request) {
		select {
		case met <- struct{}{}:
			object(lockRecord, "")(w, r)
		case <-r.Context().Done():
		}
	})
	f.on("GET", func(w http.ResponseWriter, r *http.Request) {
		<-met
		object(emptyState, "v1")(w, r)
	})
	if f.mustRead("").Lock == nil {
		t.Error("no lock")
	}
}

func TestASilentLockLeavesTimeForTheState(t *testing.T) {
	f := newFake(t)
	f.on("lock", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	ctx, cancel := context.WithTimeout(t.Context(), 6*time.Second)
	defer cancel()
	body, status, err := f.open("").Get(ctx, "default", state.Need{})
	f.must(err)
	defer body.Close()
	if text, _ := io.ReadAll(body); string(text) != emptyState || ctx.Err() != nil {
		t.Errorf("read %q: %v", text, ctx.Err())
	}
	f.wantFailure(status.LockErr, "timed out")
}

func TestDigest(t *testing.T) {
	newer := strings.Replace(emptyState, `"serial": 1`, `"serial": 2`, 1)
	sum := func(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) }
	for name, c := range map[string]struct {
		digests  []string
		replaced bool
		want     string
	}{
		"equal":               {digests: []string{sum(emptyState)}},
		"none":                {digests: []string{""}},
		"garbled":             {digests: []string{"abc"}},
		"written a bit later": {digests: []string{sum("older"), sum(emptyState)}},
		"of a newer state":    {digests: []string{sum(newer)}, replaced: true},
		"of another state":    {digests: []string{sum(newer)}, want: "set Digest to " + sum(emptyState)},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t)
			var asked atomic.Int32
			f.on("GetItem", table("Digest", func(id string) string {
				if id != "states/app.tfstate-md5" {
					return ""
				}
				return c.digests[min(int(asked.Add(1)), len(c.digests))-1]
			}))
			if c.replaced {
				f.on("GET", object(emptyState, "v1"), object(newer, "v2"))
			}
			_, status, err := backend.Read(t.Context(), f.open(withTable), "default", state.Need{})
			if c.want != "" {
				f.wantFailure(err, c.want)
				return
			}
			f.must(err)
			if c.replaced && status.Version != "v2" {
				t.Errorf("read version %s", status.Version)
			}
		})
	}
}
