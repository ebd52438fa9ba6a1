// Package settings holds the one table of what a user can set.
//
// A row gives the flag, the variable, the config key, the help, the schema, the
// cache key and what init writes. To add a setting, add its row and read it with [Setting.In].
package settings

import "github.com/tfinventory/tf-inventory/inventory/internal/base/address"

// The files that are looked for unless a setting names another.
const (
	ConfigName   = ".tf-inventory.yml"
	SnapshotName = ".tf-inventory.snapshot.json"
)

// ExecutableExtension marks a config that Ansible is to run as its inventory.
const ExecutableExtension = ".tfinv"

// The settings.
var (
	Source = define(List(location), Row{
		Flag: "source", Arg: "PATH", Traits: NoKey | OfRun,
		Help: "Terraform folder, saved file, URL of a state, or -",
	})
	Backend = define(Text, Row{
		Flag: "backend", Arg: "TYPE", Traits: OfSource,
		Help: "read this backend, with no checkout",
	})
	BackendConfig = define(List(backendItem), Row{
		Flag: "backend-config", Arg: "ITEM", Traits: OfSource,
		Help: "a file or KEY=VALUE, as for terraform init",
	})
	Lineage = define(Text, Row{
		Flag: "lineage", Arg: "ID", Traits: OfSource,
		Help: "refuse a state with another lineage",
	})
	Output = define(List(outputPattern), Row{
		Flag: "output", Key: "outputs", Arg: "NAME", Traits: OfSource | FindsHosts,
		Help: "take hosts from these outputs only (globs)",
	})
	From = define(List(Choice(Declared, Files, Machines, Members, Outputs)), Row{
		Flag: "from", Arg: "KIND", Traits: OfSource | FindsHosts,
		Help: "hosts from",
	})
	Rendered = define(List(Text), Row{
		Flag: "rendered", Arg: "ADDRESS", Traits: OfSource | FindsHosts,
		Help: "as --from files, for these resources only",
	})
	Workspace = define(Text, Row{
		Flag: "workspace", Arg: "NAME", Traits: OfSource,
		Help: "read this workspace, or each that a glob matches",
	})
	Binary = define(program, Row{
		Flag: "binary", Arg: "PROGRAM", Traits: OfSource,
		Help: "terraform, tofu, terragrunt or a path",
	})
	Read = define(Choice(ReadAuto, ReadDirect, ReadTerraform), Row{
		Flag: "read", Arg: "WAY", Traits: OfSource,
		Help: "how a state is read",
	})
	Live = define(Switch, Row{
		Flag: "live", Traits: OfSource,
		Help: "ask AWS how the stack's machines are now",
	})
	LiveConfig = define(List(backendItem), Row{
		Flag: "live-config", Arg: "ITEM", Traits: OfSource,
		Help: "who asks AWS: a file or KEY=VALUE, as for an s3 backend",
	})
	LiveVars = define(parsedBy(ParseFieldNames, fieldNamesPattern), Row{
		Flag: "live-vars", Arg: "NAME", Traits: OfSource,
		Help: "aws_ec2's variables, named as in {field} or aws_{field}",
	})
	Children = define(List(family), Row{
		Flag: "children", Arg: "P=A,B", Traits: OfSource,
		Help: "make the groups A and B children of P",
	})
	User = define(Text, Row{
		Flag: "user", Arg: "NAME", Example: "ansible",
		Help: "ansible_user for each host that sets none",
	})
	Key = define(privateKey, Row{
		Flag: "key", Arg: "KEY", Traits: OfSource,
		Help: "private key: a file, output.NAME or a tls_private_key",
	})
	Jump = define(parsedBy(parseJump, ""), Row{
		Flag: "jump", Arg: "HOST", Traits: OfSource,
		Help: "jump host for private addresses, or [USER@]HOST[:PORT]",
	})
	Tunnel = define(tunnelRules, Row{
		Flag: "tunnel", Arg: "WAY", Traits: OfSource,
		Help: "ssm or iap for private addresses, or GROUP=ssm",
	})
	HostKeys = define(Choice(HostKeysOfSSH, HostKeysPerMachine), Row{
		Flag: "host-keys", Arg: "WAY",
		Help: "how host keys are remembered",
	})
	Address = define(List(parsedBy(address.ParsePreference, `^(public|private|ipv6|published|name|network:.+|[0-9a-fA-F.:]+/\d+)$`)), Row{
		Flag: "address", Arg: "ORDER", Example: "[private, public]",
		Help: "public,private,ipv6,published,name,network:NAME,CIDR",
	})
	MissingAddress = define(Choice(MissingFails, MissingSkips), Row{
		Flag: "missing-address", Arg: "WAY",
		Help: "for a host with no address",
	})
	AllowEmpty = define(Switch, Row{
		Flag: "allow-empty", Traits: OfSource,
		Help: "accept a stack that is destroyed or has no hosts",
	})
	Strict = define(Switch, Row{
		Flag: "strict", Traits: OfRun, Default: "true",
		Help: "stop on a doubt; false only warns",
	})
	Ignore = define(List(Text), Row{
		Flag: "ignore", Arg: "NAME", Traits: OfRun,
		Help: "settle doubts on a resource, output.NAME or host",
	})
	TrustTemplates = define(Switch, Row{
		Flag: "trust-templates",
		Help: "let Ansible evaluate Jinja in Terraform's values",
	})
	Timeout = define(Duration, Row{
		Flag: "timeout", Arg: "TIME", Traits: OfRun | Idle, Default: "2m",
		Help: "bound on reading the sources",
	})
	Cache = define(durationOrOff, Row{
		Flag: "cache", Arg: "TIME", Traits: OfRun | Idle,
		Help: "reuse a remote read this long (--list, --host)",
	})
	OnError = define(Choice(ErrorAuto, ErrorAborts, ErrorExits), Row{
		Flag: "on-error", Arg: "WAY", Traits: OfRun | Idle,
		Help: "how --list fails",
	})
	Config = define(Path, Row{
		Flag: "config", Arg: "FILE", Traits: NoKey | OfRun,
		Help: "config file (default " + ConfigName + ")",
	})
	Snapshot = define(fileOrURL, Row{
		Flag: "snapshot", Arg: "FILE", Traits: OfRun,
		Help: "file or bucket URL (" + SnapshotName + ")",
	})
	Revision = define(label, Row{
		Flag: "revision", Arg: "TEXT", Traits: OfRun,
		Help: "of the playbooks; a host with another is pending",
	})
)

// The choices of [From].
const (
	Declared = "declared"
	Files    = "files"
	Machines = "machines"
	Members  = "members"
	Outputs  = "outputs"
)

// The choices of [Read].
const (
	ReadAuto      = "auto"
	ReadDirect    = "direct"
	ReadTerraform = "terraform"
)

// The choices of [MissingAddress].
const (
	MissingFails = "error"
	MissingSkips = "skip"
)

// The choices of [OnError].
const (
	ErrorAuto   = "auto"
	ErrorAborts = "abort"
	ErrorExits  = "exit"
)
