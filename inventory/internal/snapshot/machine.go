package snapshot

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/model"
)

// A Machine is the value of [model.MachineVar]: the record that a host would have got when the
// inventory was built. It is whole, so marking it reads no state, and what was put in the
// machine's place since then cannot be recorded by mistake.
type Machine struct {
	Record
	FormerConfig string `json:"former,omitempty"`
	File         string `json:"file,omitempty"` // as in [Scope]
}

// machinePrefix numbers the encoding, and keeps Jinja and YAML from taking the value for anything but text.
const machinePrefix = "m1."

// machine returns the value of [model.MachineVar] for a host of the inventory.
func (c *Comparison) machine(h *model.Host) string {
	m := Machine{c.record(h), c.FormerConfig, c.ledger.scope.File}
	m.Config = c.ledger.scope.Config
	m.Resource = "" // a moved block leaves the machine as it is
	m.Serial = c.serialOf(h)

	text, _ := json.Marshal(m, jsontext.AllowInvalidUTF8(true)) // texts always can be
	return machinePrefix + base64.RawURLEncoding.EncodeToString(text)
}

// serialOf returns the serial by which a mark of h is ordered among others, or 0 if it is to win over any.
func (c *Comparison) serialOf(h *model.Host) int64 {
	now := c.record(h)
	own, recorded := c.ledger.records[now.Key]
	restored := own.Serial > now.Serial && !now.saved
	switch {
	case c.ledger.scope.Exported, restored:
		return 0
	case recorded && own.Serial != 0 && sameMachine(own, now):
		return own.Serial
	}
	return now.Serial
}

// ParseMachine reads a value of [model.MachineVar].
func ParseMachine(value string) (Machine, error) {
	var m Machine
	encoded, ours := strings.CutPrefix(strings.TrimSpace(value), machinePrefix)
	text, err := base64.RawURLEncoding.DecodeString(encoded)
	if !ours || err != nil || json.Unmarshal(text, &m, json.RejectUnknownMembers(true)) != nil || m.Name == "" {
		return Machine{}, diag.New("this is not a value of %s", model.MachineVar).
			Try("Pass the host's variable as it is: --machine '{{ %s }}'.", model.MachineVar)
	}
	return m, nil
}

// MarkMachine records one machine, unless the host has a newer one, and keeps the records of the other hosts.
// The ledger's scope must have the machine's config.
func (l *Ledger) MarkMachine(m Machine) bool {
	l.renameConfig(m.FormerConfig)
	m.Place = l.recordedAs(m.Place)
	var sameName []Record
	for _, r := range l.records {
		if r.Name == m.Name {
			sameName = append(sameName, r)
		}
	}
	m.Resource = l.records[m.Key].Resource
	m.Revision = cmp.Or(m.Revision, l.scope.Revision)
	m.saved = m.Serial != 0 // the value may be of any age
	return l.put(m.Record, sameName)
}
