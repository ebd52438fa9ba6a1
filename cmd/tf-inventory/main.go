// Command tf-inventory gives Ansible its hosts from Terraform's state or outputs.
package main

import (
	"os"

	"github.com/tfinventory/tf-inventory/inventory/cli"
)

func main() {
	os.Exit(cli.Main())
}
