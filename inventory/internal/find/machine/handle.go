package machine

import (
	"cmp"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// A Handle is what a cloud's API or command needs to find a machine. A field
// is "" if it does not apply to the kind, or if the state lacks or hides it.
type Handle struct {
	Kind Kind
	// ID is the instance id on EC2, the instance's name on Compute Engine,
	// the resource id on Azure, and else the machine's Identity.
	ID      string
	Account string // the AWS account, or the Azure subscription
	Region  string // on EC2 and Azure
	Project string // on Compute Engine
	Zone    string // likewise
}

// A Kind is the service that runs a machine. For any but those below, it is the resource type.
type Kind string

// The kinds that several resource types share.
const (
	EC2           Kind = "ec2"
	ComputeEngine Kind = "compute-engine"
	AzureVM       Kind = "azure-vm"
)

// A handleSource makes the handle of a machine from some of its attributes.
type handleSource struct {
	reads []string
	of    func(m *Machine) Handle
}

func plainHandle(m *Machine) Handle { return Handle{Kind: Kind(m.Type), ID: m.Identity} }

var (
	regionOfZone = lazy.Regexp(`^[a-z]+(-[a-z]+)+-\d+`)
	googleLink   = lazy.Regexp(`\bprojects/([^/]+)/zones/([^/]+)/instances/([^/]+)$`)
	azureID      = lazy.Regexp(`(?i)^/subscriptions/([^/]+)/`)
)

func ec2Handle() handleSource {
	return handleSource{[]string{"arn", "region", "availability_zone"}, func(m *Machine) Handle {
		h := Handle{Kind: EC2, ID: m.Identity, Region: value.Text(m.Attrs["region"])}
		// arn:PARTITION:SERVICE:REGION:ACCOUNT:RESOURCE
		if parts := strings.SplitN(value.Text(m.Attrs["arn"]), ":", 6); len(parts) == 6 {
			h.Region, h.Account = cmp.Or(parts[3], h.Region), parts[4]
		}
		if h.Region == "" {
			h.Region = regionOfZone().FindString(value.Text(m.Attrs["availability_zone"]))
		}
		return h
	}}
}

func googleHandle() handleSource {
	return handleSource{[]string{"self_link", "name", "project", "zone"}, func(m *Machine) Handle {
		text := func(name string) string { return value.Text(m.Attrs[name]) }
		if link := googleLink().FindStringSubmatch(text("self_link")); link != nil {
			return Handle{Kind: ComputeEngine, ID: link[3], Project: link[1], Zone: link[2]}
		}
		return Handle{Kind: ComputeEngine, ID: text("name"), Project: text("project"), Zone: text("zone")}
	}}
}

func azureHandle() handleSource {
	return handleSource{[]string{"location"}, func(m *Machine) Handle {
		h := Handle{Kind: AzureVM, ID: m.ID, Region: value.Text(m.Attrs["location"])}
		if id := azureID().FindStringSubmatch(m.ID); id != nil {
			h.Account = id[1]
		}
		return h
	}}
}
