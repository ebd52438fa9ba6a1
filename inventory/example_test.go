package inventory_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tfinventory/tf-inventory/inventory"
)

func ExampleLoad() {
	request, err := inventory.NewRequest("demo.yml", []byte("sources: [../testdata/demo]"))
	if err != nil {
		log.Fatal(err)
	}
	inv, err := inventory.Load(context.Background(), request)
	if err != nil {
		log.Fatal(err)
	}
	for _, host := range inv.Hosts {
		fmt.Println(host.Name, host.Address, host.Groups[0].Group)
	}
	// Output:
	// target-node1 172.18.0.2 target_nodes
	// target-node2 172.18.0.3 target_nodes
	// target-node3 172.18.0.4 target_nodes
}
