package playbook

import (
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

const listed = "\nplaybook: site.yml\n\n  play #1 (webs): webs\tTAGS: []\n    pattern: ['webs']\n    hosts (0):\n" +
	"\nplaybook: probe.yml\n\n  play #1 (localhost): names {\"groups\": [\"all\", \"web\"], \"hosts\": []}\tTAGS: []\n" +
	"    pattern: ['localhost']\n    hosts (1):\n      localhost\n"

func TestUnknownFormIsNoPass(t *testing.T) {
	for _, stdout := range []string{"", strings.ReplaceAll(listed, "hosts (", "targets ("), strings.ReplaceAll(listed, "names {", "{{")} {
		if _, err := parseListing(stdout, ""); err == nil {
			t.Errorf("no error for %q", stdout)
		}
	}
}

// FuzzListing holds that each warning which is not about one of our own groups fails the check.
func FuzzListing(f *testing.F) {
	f.Add(listed, "[WARNING]: Could not match supplied host pattern, ignoring: webs\n")
	f.Add(listed, "[WARNING]: Could not match supplied host pattern, ignoring:\nweb-\nservers\n[WARNING]: other\n")
	f.Fuzz(func(t *testing.T, stdout, stderr string) {
		listing, err := parseListing(stdout, stderr)
		if err != nil {
			return
		}
		listing.Plays = listing.Plays[:1]
		listing.Plays[0].Playbook = "absent/site.yml"
		failures, _ := listing.Judge(&model.Inventory{}, nil)
		if len(failures) != len(listing.Unmatched) && !strings.Contains(strings.Join(listing.Unmatched, " "), "tf_") {
			t.Errorf("%d failures for %q", len(failures), listing.Unmatched)
		}
	})
}
