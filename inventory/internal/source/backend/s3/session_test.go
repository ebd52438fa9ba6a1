package s3

import (
	"context"
	"crypto/sha1"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const (
	noKeys    = "AWS_ACCESS_KEY_ID="
	withRole  = `"assume_role": {"role_arn": "arn:role"}`
	withToken = `"assume_role_with_web_identity": {"role_arn": "arn:web", "web_identity_token": "SECRET"}`

	temporaryKeys = `"SecretAccessKey": "SECRET", "Token": "SECRET", "Expiration": "2999-01-01T00:00:00Z"`
)

func keysOf(id string) string {
	return "aws_access_key_id = " + id + "\naws_secret_access_key = SECRET\n"
}

// withProfiles sets up every way of signing in.
func (f *fake) withProfiles() *fake {
	f.write("credentials", "[team]\n"+keysOf("TEAM"))
	f.write("other", "[team]\n"+keysOf("OTHER"))
	f.write("other-config", "[profile extra]\n"+keysOf("EXTRA"))
	f.write("token", "SECRET")
	f.write("process.json", `{"Version": 1, "AccessKeyId": "PROCESS", "SecretAccessKey": "SECRET"}`)
	f.write(fmt.Sprintf(".aws/sso/cache/%x.json", sha1.Sum([]byte("https://sso.test"))),
		`{"accessToken": "SECRET", "expiresAt": "2999-01-01T00:00:00Z"}`)
	const sso = "sso_region = eu-west-1\nsso_account_id = 1\nsso_role_name = r\n"
	f.write("config", `
[default]
defaults_mode = auto
[profile chained]
role_arn = arn:chained
source_profile = team
[profile process]
credential_process = cat {home}/process.json
[profile babbling]
credential_process = echo SECRET
[profile sso]
sso_start_url = https://sso.test
`+sso+`[profile signed-out]
sso_start_url = https://other.test
`+sso)
	f.on("sso", reply(http.StatusOK, `{"roleCredentials": {"accessKeyId": "SSO", "secretAccessKey": "SECRET",
		"sessionToken": "SECRET", "expiration": 32000000000000}}`))
	f.on("container", reply(http.StatusOK, `{"AccessKeyId": "CONTAINER", `+temporaryKeys+`}`))
	f.on("metadata", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "60")
		if strings.HasSuffix(r.URL.Path, "/name") {
			fmt.Fprint(w, `{"Code": "Success", "AccessKeyId": "INSTANCE", `+temporaryKeys+`}`)
			return
		}
		fmt.Fprint(w, "name")
	})
	return f
}

func TestWhoSignsIn(t *testing.T) {
	const keys = `"access_key": "ARGUMENT", "secret_key": "SECRET"`
	webVariables := []string{noKeys, "AWS_ROLE_ARN=arn:web", "AWS_WEB_IDENTITY_TOKEN_FILE={home}/token"}
	for name, c := range map[string]struct {
		arguments string
		env       []string
		reader    string // the key that reads the state
		assumer   string // the key that assumes the role
	}{
		"keys beat a profile":        {arguments: keys + `, "profile": "team"`, reader: "ARGUMENT"},
		"keys beat web identity":     {arguments: keys + "," + withToken, reader: "ARGUMENT"},
		"a profile beats variables":  {arguments: `"profile": "team"`, reader: "TEAM"},
		"variables beat AWS_PROFILE": {env: []string{"AWS_PROFILE=team"}, reader: "ENV"},
		"AWS_PROFILE":                {env: []string{noKeys, "AWS_PROFILE=team"}, reader: "TEAM"},
		"shared_credentials_files": {
			arguments: `"profile": "team", "shared_credentials_files": ["~/other"]`, reader: "OTHER",
		},
		"shared_credentials_file": {
			arguments: `"profile": "team", "shared_credentials_file": "other"`, reader: "OTHER",
		},
		"shared_config_files": {
			arguments: `"profile": "extra", "shared_config_files": ["other-config"]`, reader: "EXTRA",
		},
		"credential_process":          {arguments: `"profile": "process"`, reader: "PROCESS"},
		"SSO":                         {arguments: `"profile": "sso"`, reader: "SSO"},
		"a role":                      {arguments: withRole, reader: "ROLE", assumer: "ENV"},
		"no role, as an empty list":   {arguments: `"assume_role": []`, reader: "ENV"},
		"a role on keys":              {arguments: keys + "," + withRole, reader: "ROLE", assumer: "ARGUMENT"},
		"a role on web identity":      {arguments: withToken + "," + withRole, reader: "ROLE", assumer: "WEB"},
		"a profile's role":            {arguments: `"profile": "chained"`, reader: "ROLE", assumer: "TEAM"},
		"web identity":                {arguments: withToken, reader: "WEB"},
		"web identity from variables": {env: webVariables, reader: "WEB"},
		"OpenTofu's empty block": {
			arguments: `"assume_role_with_web_identity": {}`,
			env:       []string{"AWS_ROLE_ARN=arn:web", "AWS_WEB_IDENTITY_TOKEN=SECRET"}, reader: "WEB",
		},
		"AWS_SHARED_CONFIG_FILE": {
			arguments: `"profile": "extra"`, env: []string{"AWS_SHARED_CONFIG_FILE={home}/other-config"}, reader: "EXTRA",
		},
		"a container": {env: []string{noKeys, "AWS_CONTAINER_CREDENTIALS_FULL_URI={url}/container"}, reader: "CONTAINER"},
		"an instance": {env: []string{noKeys, "AWS_EC2_METADATA_DISABLED="}, reader: "INSTANCE"},
		"an instance, by the argument": {
			arguments: `"skip_metadata_api_check": false`, env: []string{noKeys}, reader: "INSTANCE",
		},
		"no instance beside keys": {env: []string{"AWS_EC2_METADATA_DISABLED="}, reader: "ENV"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t).withProfiles()
			f.setenv(c.env...)
			f.mustRead(c.arguments)
			if got, _ := signer(f.only("GET")); got != c.reader {
				t.Errorf("read as %s, want %s", got, c.reader)
			}
			if c.assumer != "" {
				if got, _ := signer(f.only(assumeRole)); got != c.assumer {
					t.Errorf("the role was assumed by %s, want %s", got, c.assumer)
				}
			}
			if c.reader != "INSTANCE" && len(f.asked("metadata")) > 0 {
				t.Error("the metadata service was asked")
			}
		})
	}
}

func TestTheMetadataServiceCanBeTurnedOff(t *testing.T) {
	for arguments, variable := range map[string]string{`"skip_metadata_api_check": true`: "", "": "true"} {
		t.Run(arguments, func(t *testing.T) {
			f := newFake(t)
			f.setenv(noKeys, "AWS_EC2_METADATA_DISABLED="+variable)
			_, err := f.read(arguments)
			f.wantFailure(err, "no AWS credentials were found")
		})
	}
}

func TestWhatSTSIsAsked(t *testing.T) {
	const common = "Version=2011-06-15&RoleArn=arn&RoleSessionName=s&DurationSeconds=3600" +
		"&Policy={}&PolicyArns.member.1.arn=p"
	const role = common + "&Action=AssumeRole&ExternalId=e" +
		"&Tags.member.1.Key=k&Tags.member.1.Value=v&TransitiveTagKeys.member.1=k"
	const grant = `"role_arn": "arn", "session_name": "s", "duration": "1h", "policy": " {}\n", "policy_arns": ["p"]`
	for arguments, query := range map[string]string{
		`"assume_role": {` + grant + `, "external_id": "e", "tags": {"k": "v"}, "transitive_tag_keys": ["k"],
			"source_identity": "i"}`: role + "&SourceIdentity=i",
		`"role_arn": "arn", "session_name": "s", "assume_role_duration_seconds": 3600, "assume_role_policy": "{}",
			"assume_role_policy_arns": ["p"], "external_id": "e", "assume_role_tags": {"k": "v"},
			"assume_role_transitive_tag_keys": ["k"]`: role,
		`"assume_role_with_web_identity": {` + grant + `, "web_identity_token_file": "token"}`: common +
			"&Action=AssumeRoleWithWebIdentity&WebIdentityToken=SECRET",
	} {
		f := newFake(t).withProfiles()
		f.mustRead(arguments)
		want, err := url.ParseQuery(query)
		f.must(err)
		if diff := cmp.Diff(want, f.only(want.Get("Action")).PostForm); diff != "" {
			t.Errorf("%s:\n%s", arguments, diff)
		}
	}
}

func TestEveryRoleIsAssumedAtTheBackendsEndpoint(t *testing.T) {
	for _, arguments := range []string{withRole, `"profile": "chained"`} {
		f := newFake(t).withProfiles()
		f.mustRead(arguments + `, "sts_endpoint": "http://sts.test", "sts_region": "eu-north-1"`)
		asked := f.only(assumeRole)
		if _, region := signer(asked); asked.Host != "sts.test" || region != "eu-north-1" {
			t.Errorf("%s: asked %s, in %s", arguments, asked.Host, region)
		}
	}
}

func TestStacksShareOneSignIn(t *testing.T) {
	const stacks = 50
	f := newFake(t)
	var reads sync.WaitGroup
	for i := range stacks {
		reads.Go(func() {
			_, err := f.read(fmt.Sprintf(`"key": "%d", "allowed_account_ids": ["111111111111"], %s`, i, withRole))
			if err != nil {
				t.Error(err)
			}
		})
	}
	reads.Wait()
	f.only(assumeRole)
	f.only("GetCallerIdentity")

	f.mustRead(`"assume_role": {"role_arn": "arn:role", "external_id": "other"}`)
	if got := len(f.asked(assumeRole)); got != 2 {
		t.Errorf("other settings led to %d sign-ins in all, want 2", got)
	}
}

func TestIdentity(t *testing.T) {
	f := newFake(t).withProfiles()
	f.on(assumeRole, issue("FIRST"), issue("SECOND"), issue("THIRD"))
	ways := []string{"", `"profile": "team"`, `"profile": "chained"`, withRole, withToken, `"role_arn": "arn:other"`}
	owners := map[string]string{}
	for _, arguments := range ways {
		owners[f.mustRead(arguments).Identity] = arguments
	}
	f.backend = Type()
	for _, arguments := range ways {
		if owner, known := owners[f.mustRead(arguments).Identity]; !known || owner != arguments {
			t.Errorf("the identity of %q changed, or is that of %q", arguments, owner)
		}
	}
}

func TestAccounts(t *testing.T) {
	f := newFake(t)
	_, err := f.read(`"allowed_account_ids": ["222222222222"]`)
	f.wantFailure(err, `account "111111111111", and allowed_account_ids has only 222222222222`)
	_, err = f.read(`"forbidden_account_ids": ["111111111111"]`)
	f.wantFailure(err, "is in forbidden_account_ids")

	f.on("GetCallerIdentity", stsRefusal(http.StatusBadRequest, "InvalidAction"))
	_, err = f.read(`"forbidden_account_ids": ["222222222222"], ` + withRole)
	f.wantFailure(err, "cannot call STS's GetCallerIdentity")
	if len(f.asked("GET")) > 0 {
		t.Error("the state was read all the same")
	}
	f.on("GetCallerIdentity", stsResult("<Account>111111111111</Account>"))
	f.mustRead(`"forbidden_account_ids": ["222222222222"]`)
}

func TestSignInFailures(t *testing.T) {
	for want, c := range map[string]struct {
		arguments, kind string
		answer          http.HandlerFunc
	}{
		`cannot assume the role "arn:role" with`: {withRole, assumeRole, stsRefusal(403, "AccessDenied")},
		`AssumeRole with the AWS profile "chained"`: {
			`"profile": "chained"`, assumeRole, stsRefusal(403, "AccessDenied"),
		},
		"with AWS_ACCESS_KEY_ID": {
			withRole, assumeRole, stsRefusal(403, "InvalidClientTokenId"),
		},
		"have expired (HTTP 403 ExpiredToken)": {withRole, assumeRole, stsRefusal(403, "ExpiredToken")},
		"the server is failing (HTTP 500":      {withRole + `, "max_retries": 1`, assumeRole, reply(500, "")},
		"Get a new token": {
			withToken, assumeWithToken, stsRefusal(400, "ExpiredTokenException"),
		},
		`"arn:web" with the web identity token: there is no permission`: {
			withToken + "," + withRole, assumeWithToken, stsRefusal(403, "AccessDenied"),
		},
		`aws sso login --profile "sso"`:                {`"profile": "sso"`, "sso", reply(401, "{}")},
		`aws sso login --profile "signed-out"`:         {arguments: `"profile": "signed-out", ` + withRole},
		`credential_process of AWS profile "babbling"`: {arguments: `"profile": "babbling"`},
		"AWS_WEB_IDENTITY_TOKEN_FILE take its path": {
			arguments: `"assume_role_with_web_identity": {"role_arn": "r", "web_identity_token_file": "SECRET"}`,
		},
	} {
		t.Run(want, func(t *testing.T) {
			f := newFake(t).withProfiles()
			f.on(c.kind, c.answer)
			_, err := f.read(c.arguments)
			f.wantFailure(err, want)
		})
	}
}

func TestASignInThatRunsOutOfTime(t *testing.T) {
	f := newFake(t)
	ctx, cancel := context.WithDeadline(t.Context(), time.Time{})
	defer cancel()
	f.on(assumeRole, func(w http.ResponseWriter, r *http.Request) {
		<-t.Context().Done()
		issue("LATE")(w, r)
	})
	_, err := f.open(withRole).Workspaces(ctx)
	f.wantFailure(err, "timed out")
}

func TestNoRedirectIsFollowed(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("followed a redirect with %v", r.Header)
	}))
	defer elsewhere.Close()
	for _, c := range []struct{ arguments, kind, want string }{
		{"", "GET", "refused (HTTP 307"},
		{withToken, assumeWithToken, "refused (HTTP 307"},
		{`"profile": "chained"`, assumeRole, "refused (HTTP 307"},
		{`"profile": "sso"`, "sso", "SSO session"},
	} {
		f := newFake(t).withProfiles()
		f.on(c.kind, reply(http.StatusTemporaryRedirect, "", "Location", elsewhere.URL+"/?SECRET"))
		_, err := f.read(c.arguments)
		f.wantFailure(err, c.want)
	}
}
