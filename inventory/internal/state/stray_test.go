package state

import (
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
)

func TestTextAroundTheJSONIsNamedByItsLine(t *testing.T) {
	const (
		outputs = "{\n  \"web_ips\": {\"value\": {\"w\": \"10.0.0.1\"}}\n}\n"
		before  = "line 1 holds other text, and the JSON starts only on line 2"
	)
	log := strings.Repeat("12:00:01.123 INFO   token=hunter2\n", 5000)
	for _, c := range []struct{ text, want string }{
		{"[command]/opt/terraform-bin output -json -var pw=hunter2\n" + outputs, before},
		{"12:00:01.123 INFO   Downloading hunter2\r\n" + outputs, before},
		{"[2026-01-01T00:00:00Z] hunter2\n[\"10.0.0.1\"]", before},
		{"\x1b[1mhunter2\x1b[0m\n" + outputs, before},
		{"\uFEFF\n\n╷\n│ Warning: hunter2\n╵\n" + outputs, "line 3 holds other text, and the JSON starts only on line 6"},
		{log + outputs, "the JSON starts only on line 5001"},
		{"12:00 STDOUT tofu: {\n12:00 STDOUT tofu:   \"hunter2\": 1\n", "line 1 starts with other text"},
		{outputs + "\n::debug::stdout: hunter2\n", "the JSON ends on line 3, and more follows: there is other text on line 5"},
		{"[\"10.0.0.1\"] hunter2", "there is other text on line 1"},
		{outputs + outputs, "another document starts on line 4"},
		{`{"level": "info", "msg": "hunter2"}` + "\n" + outputs, "ends on line 1, and more follows: another document starts on line 2"},
	} {
		_, whole := Read(strings.NewReader(c.text), Need{})
		_, trickled := Read(iotest.OneByteReader(strings.NewReader(c.text)), Need{})
		_, asPlan := ReadPlan(strings.NewReader(c.text), Need{})
		for _, err := range []error{whole, trickled, asPlan} {
			message := diag.From(err).Error()
			if !strings.Contains(message, c.want) {
				t.Errorf("%.60q: got %q, want %q", c.text, message, c.want)
			}
			for _, unwanted := range []string{"hunter2", "corrupt", "-json"} {
				if strings.Contains(message, unwanted) {
					t.Errorf("%.60q: the message holds %q: %s", c.text, unwanted, message)
				}
			}
		}
	}
}

func TestBrokenJSONIsNotBlamedOnOtherText(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\": 1,\nINFO done\n\"b\": [\n{}\n]}":      "on line 3",
		"{" + strings.Repeat("\n", 100_000) + "x\n\n":    "on line 100001",
		"[\n\"a\",\n{x}\n]":                              "on line 3",
		"web_ips = {\n  \"w\" = \"{\\\"a\\\": 1}\"\n}\n": "on line 1",
	} {
		_, err := Read(strings.NewReader(text), Need{})
		if message := diag.From(err).Error(); !strings.Contains(message, "corrupt") || !strings.Contains(message, want+":") {
			t.Errorf("%.60q: got %q, want %q", text, message, want)
		}
	}
}
