package tunnel

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud"
	"github.com/tfinventory/tf-inventory/inventory/internal/cloud/amazon"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// An Identity is the live_config setting, as the aws command takes it. It holds no secret.
type Identity struct {
	region    string
	variables []string // NAME=VALUE
	options   []string
	// Err is set if aws would sign in as someone else, or in another way.
	Err error
}

var (
	// passedOn are the arguments that [IdentityOf] gives to aws.
	passedOn = []string{
		"region", "profile", "shared_config_files", "shared_credentials_files", "shared_credentials_file",
		"endpoints", "sts_endpoint", "custom_ca_bundle", "use_fips_endpoint", "use_dualstack_endpoint",
	}
	// ownAffairs bear only on our own calls to the cloud.
	ownAffairs = []string{
		"sts_region", "max_retries", "retry_mode", "allowed_account_ids", "forbidden_account_ids",
		"skip_credentials_validation", "skip_requesting_account_id",
	}
)

// IdentityOf takes the arguments of live_config. Their relative paths start at dir.
func IdentityOf(values map[string]any, dir string) Identity {
	args := cloud.NewArguments(values, dir)
	lost := slices.DeleteFunc(value.Keys(values), func(name string) bool {
		return !args.Has(name) || slices.Contains(passedOn, name) || slices.Contains(ownAffairs, name)
	})
	who := Identity{region: args.Text("region")}
	set := func(variable, text string) {
		if text != "" {
			who.variables = append(who.variables, variable+"="+text)
		}
	}
	oneFile := func(name, otherwise string) string {
		files := append(args.List(name), otherwise)
		if len(files) > 2 {
			lost = append(lost, "a second file in "+name)
		}
		return args.Path(files[0])
	}
	set("AWS_CONFIG_FILE", oneFile("shared_config_files", ""))
	set("AWS_SHARED_CREDENTIALS_FILE", oneFile("shared_credentials_files", args.Text("shared_credentials_file")))
	set("AWS_CA_BUNDLE", args.Path(args.Text("custom_ca_bundle")))
	set("AWS_USE_FIPS_ENDPOINT", args.Text("use_fips_endpoint"))
	set("AWS_USE_DUALSTACK_ENDPOINT", args.Text("use_dualstack_endpoint"))
	set("AWS_ENDPOINT_URL_STS", amazon.Endpoint(args, "sts", args.Text("sts_endpoint")))
	set("AWS_ENDPOINT_URL_SSO", amazon.Endpoint(args, "sso", ""))
	if endpoint := amazon.Endpoint(args, "ssm", ""); endpoint != "" {
		who.options = append(who.options, "--endpoint-url", endpoint)
	}
	if profile := args.Text("profile"); profile != "" { // unlike its variable, the option beats keys in the environment
		who.options = append(who.options, "--profile", profile)
	}
	if len(lost) > 0 {
		args.Report(diag.New("the tunnel runs aws, and cannot pass it %s", diag.Join(lost)).
			Try("Put that in a profile of ~/.aws/config (a role as role_arn), and give live_config only profile=NAME.\n" +
				"Keys and proxies can also come from the environment."))
	}
	if slices.ContainsFunc(slices.Concat(who.variables, who.options), func(word string) bool { return strings.ContainsAny(word, "\r\n") }) {
		args.Report(diag.New("an argument holds a line break").Try("Remove it."))
	}
	who.Err = args.Err()
	return who
}

func startSession(m model.Machine, who Identity) (Command, error) {
	words := []string{"aws", "ssm", "start-session"}
	if len(who.variables) > 0 {
		words = slices.Concat([]string{"env"}, who.variables, words)
	}
	if region := cmp.Or(m.Region, who.region); region != "" { // with none aws has its own, and an id is unique in all
		words = append(words, "--region", region)
	}
	session := []string{"--target", m.ID, "--document-name", "AWS-StartSSHSession", "--parameters", "portNumber="}
	return Command{Before: slices.Concat(words, who.options, session), Joined: true}, who.Err
}
