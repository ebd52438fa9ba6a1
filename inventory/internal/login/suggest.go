package login

import (
	"slices"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

// otherUses are the resource types that take a key for something else than a login, and where they hold it.
var otherUses = map[string]string{
	"tls_self_signed_cert":         "private_key_pem",
	"tls_cert_request":             "private_key_pem",
	"tls_locally_signed_cert":      "ca_private_key_pem",
	"acme_registration":            "account_key_pem",
	"github_repository_deploy_key": "key",
	"gitlab_deploy_key":            "key",
}

const publicKeyAttribute = "public_key_openssh"

// RequireCandidates adds to need what [KeyCandidates] reads.
func RequireCandidates(need *state.Need) {
	need.Keep(settings.KeyType, append([]string{publicKeyAttribute}, keyAttributes...)...)
	for resourceType, attribute := range otherUses {
		need.Keep(resourceType, attribute)
	}
}

// KeyCandidates returns the values of the key setting that could serve to log in to the hosts of st.
func KeyCandidates(st *state.State) []string {
	text := func(inst *state.Instance, attribute string) string {
		plain, _ := value.Reveal(inst.Attrs[attribute])
		return strings.TrimSpace(value.Text(plain))
	}
	taken := map[string]bool{}
	for _, inst := range st.Instances {
		if used := text(inst, otherUses[inst.Type]); used != "" {
			taken[used] = true
		}
	}
	keys := KeysIn(st)
	var resources, outputs []string
	for _, inst := range st.Instances {
		free := !taken[text(inst, "private_key_pem")] && !taken[text(inst, publicKeyAttribute)]
		if inst.Live() && keys.text(inst.Address) != "" && free {
			resources = append(resources, inst.Address)
		}
	}
	for _, name := range value.Keys(st.Outputs) {
		if keys.text("output."+name) != "" && namedForSSH(name) {
			outputs = append(outputs, "output."+name)
		}
	}
	named := slices.DeleteFunc(slices.Clone(resources), func(address string) bool { return !namedForSSH(address) })
	switch {
	case len(named) > 0:
		return named
	case len(resources) > 0:
		return resources
	}
	return outputs
}

func namedForSSH(name string) bool { return strings.Contains(strings.ToLower(name), "ssh") }
