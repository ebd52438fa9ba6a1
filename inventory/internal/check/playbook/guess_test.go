package playbook

import (
	"strings"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

func TestGuess(t *testing.T) {
	inv := &model.Inventory{}
	for name := range strings.FieldsSeq("app_blue app_green control db_1 db_2 proxy type_hcloud_server web worker") {
		inv.Groups = append(inv.Groups, &model.Group{Name: name})
	}
	for name := range strings.FieldsSeq("db3 node-1.example.com node-2.example.com") {
		inv.Hosts = append(inv.Hosts, &model.Host{Name: name})
	}
	for term, want := range map[string]string{
		"Workers":       "the group worker",
		"webservers":    "the group web",
		"control_plane": "the group control",
		"wurker":        "the group worker",
		"proxies":       "the group proxy",
		"server":        "",
		"lb":            "",
		"apps":          "the groups app_blue, app_green",
		"dbs":           "the groups db_1, db_2, and the host db3",
		"nodes":         "the hosts node-1.example.com, node-2.example.com",
		"db1":           "the group db_1",
		"db4":           "",
		"web*":          "",
		"monitoring":    "",
	} {
		if got := guessAt(term, inv).String(); got != want {
			t.Errorf("%s: got %q, want %q", term, got, want)
		}
	}
}

func TestPastedNamesStayText(t *testing.T) {
	if got := pasteable([]guess{{term: "nulls", groups: []string{"null", "web"}}}, nil, nil); !strings.Contains(got, "children: {nulls: ['null', web]}") {
		t.Errorf("got %q", got)
	}
}
