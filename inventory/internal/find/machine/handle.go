package machine

import (
	"cmp"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A handleSource makes the handle of a machine from some of its attributes.
type handleSource struct {
	reads []string
	of    func(m *Machine) model.Machine
}

func plainHandle(m *Machine) model.Machine {
	return model.Machine{Kind: model.MachineKind(m.Type), ID: m.Identity}
}

var (
	regionOfZone = lazy.Regexp(`^[a-z]+(-[a-z]+)+-\d+`)
	googleLink   = lazy.Regexp(`\bprojects/([^/]+)/zones/([^/]+)/instances/([^/]+)$`)
	azureID      = lazy.Regexp(`(?i)^/subscriptions/([^/]+)/`)
)

func ec2Handle() handleSource {
	return handleSource{[]string{"arn", "region", "availability_zone"}, func(m *Machine) model.Machine {
		h := model.Machine{Kind: model.EC2, ID: m.Identity}
		h.Account, h.Region = amazonPlace(value.Text(m.Attrs["arn"]), m.Attrs)
		return h
	}}
}

// amazonPlace returns where a resource is, by its ARN or else its other attributes.
func amazonPlace(arn string, attrs map[string]any) (account, region string) {
	region = value.Text(attrs["region"])
	// arn:PARTITION:SERVICE:REGION:ACCOUNT:RESOURCE
	if parts := strings.SplitN(arn, ":", 6); len(parts) == 6 {
		region, account = cmp.Or(parts[3], region), parts[4]
	}
	if region == "" {
		region = regionOfZone().FindString(value.Text(attrs["availability_zone"]))
	}
	return account, region
}

func googleHandle() handleSource {
	return handleSource{[]string{"self_link", "name", "project", "zone"}, func(m *Machine) model.Machine {
		text := func(name string) string { return value.Text(m.Attrs[name]) }
		if link := googleLink().FindStringSubmatch(text("self_link")); link != nil {
			return model.Machine{Kind: model.ComputeEngine, ID: link[3], Project: link[1], Zone: link[2]}
		}
		return model.Machine{Kind: model.ComputeEngine, ID: text("name"), Project: text("project"), Zone: text("zone")}
	}}
}

func azureHandle() handleSource {
	return handleSource{[]string{"location"}, func(m *Machine) model.Machine {
		h := model.Machine{Kind: model.AzureVM, ID: m.ID, Region: value.Text(m.Attrs["location"])}
		if id := azureID().FindStringSubmatch(m.ID); id != nil {
			h.Account = id[1]
		}
		return h
	}}
}
