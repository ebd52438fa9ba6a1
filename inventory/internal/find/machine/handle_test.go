package machine

import (
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/model"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

func TestHandles(t *testing.T) {
	const (
		arn     = `"arn": "arn:aws-cn:ec2:cn-north-1:111122223333:instance/i-1"`
		link    = `"self_link": "https://www.googleapis.com/compute/v1/projects/example.com:shop/zones/europe-west1-b/instances/web"`
		azureID = "/subscriptions/0000-1111/resourceGroups/g/providers/Microsoft.Compute/virtualMachines/web"
	)
	inChina := model.Machine{Kind: model.EC2, ID: "i-1", Account: "111122223333", Region: "cn-north-1"}
	onGoogle := model.Machine{Kind: model.ComputeEngine, ID: "web", Project: "example.com:shop", Zone: "europe-west1-b"}
	for _, c := range []struct {
		address, attributes string
		want                model.Machine
	}{
		{"aws_instance.a", `{"id": "i-1", ` + arn + `}`, inChina},
		{"data.aws_instance.a", `{"id": "i-1", ` + arn + `}`, inChina},
		{"aws_spot_instance_request.a", `{"id": "sir-1", "spot_instance_id": "i-1", ` + arn + `}`, inChina},
		{"aws_instance.a", `{"id": "i-1", "region": "eu-west-1", "arn": "arn"}`, model.Machine{Kind: model.EC2, ID: "i-1", Region: "eu-west-1"}},
		{"aws_instance.a", `{"id": "i-1", ` + arn + `}` + sensitive("arn"), model.Machine{Kind: model.EC2, ID: "i-1"}},
		{"awscc_ec2_instance.a", `{"id": "i-1", "availability_zone": "us-west-2-lax-1a"}`, model.Machine{Kind: model.EC2, ID: "i-1", Region: "us-west-2"}},
		{"data.aws_instances.a", `{"ids": ["i-1"], "region": "eu-west-1"}`, model.Machine{Kind: model.EC2, ID: "i-1", Region: "eu-west-1"}},
		{"google_compute_instance.a", `{"id": "web", "instance_id": "7", ` + link + `}`, onGoogle},
		{"google_compute_instance_from_template.a", `{"name": "web", "project": "example.com:shop", "zone": "europe-west1-b"}`, onGoogle},
		{
			"azurerm_linux_virtual_machine.a", `{"id": "` + azureID + `", "virtual_machine_id": "u", "location": "westeurope"}`,
			model.Machine{Kind: model.AzureVM, ID: azureID, Account: "0000-1111", Region: "westeurope"},
		},
		{"aws_lightsail_instance.a", `{"id": "web", "arn": "arn:l"}`, model.Machine{Kind: "aws_lightsail_instance", ID: "arn:l"}},
		{"hcloud_server.a", `{"id": "42", "location": "fsn1"}`, model.Machine{Kind: "hcloud_server", ID: "42"}},
		{"acme_server.a", `{"id": "s1"}`, model.Machine{Kind: "acme_server", ID: "s1"}},
	} {
		taught := Taught{"acme_server": {}}
		st := stack{c.address: c.attributes}.read(t, func(need *state.Need) { Require(need, taught, nil) })
		machines, err := Find(st, taught, nil)
		machines = append(machines, Listed(st)...)
		if err != nil || len(machines) != 1 {
			t.Fatalf("%s: got %v, %v", c.address, machines, err)
		}
		if got := machines[0].Handle; got != c.want {
			t.Errorf("%s %s: got %+v, want %+v", c.address, c.attributes, got, c.want)
		}
	}
}
