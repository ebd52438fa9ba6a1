package inventory_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/config"
)

// asSaved returns a file as editors, PowerShell and git on Windows leave it.
func asSaved(text []byte) map[string][]byte {
	encode := func(order unicode.Endianness) []byte {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes(text)
		return encoded
	}
	return map[string][]byte{
		"clean": text, "BOM": append([]byte("\uFEFF"), text...), "CRLF": bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")),
		"UTF-16LE": encode(unicode.LittleEndian), "UTF-16BE": encode(unicode.BigEndian),
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	forms := map[string]string{
		"state":   `{"version": 4, "resources": [{"mode": "managed", "type": "aws_instance", "name": "w", "instances": [{"attributes": {"private_ip": "10.0.0.1", "tags": {"Name": "東京"}}}]}]}`,
		"show":    `{"format_version": "1.0", "values": {"outputs": {"ips": {"value": {"東京": "10.0.0.1"}}}, "root_module": {}}}`,
		"outputs": `{"values": {"value": {"東京": "10.0.0.1"}, "type": "x"}, "version": {"value": 1}, "resources": {"value": 2}}`,
		"value":   `{"\u6771\u4eac": "10.0.0.1"}`,
	}
	const configText = "sources:\n  - saved file.json\nvars:\n  greeting: |\n    grüß\n    dich\n"
	for form, text := range forms {
		var decoded any
		if err := json.Unmarshal([]byte(text), &decoded); err != nil {
			t.Fatal(err)
		}
		sorted, _ := json.MarshalIndent(decoded, "", "\t")
		for way, saved := range asSaved(sorted) {
			t.Run(form+"/"+way, func(t *testing.T) {
				dir := filepath.Join(t.TempDir(), "my [old] stäck")
				write(t, filepath.Join(dir, "saved file.json"), saved)
				write(t, filepath.Join(dir, "c.yml"), asSaved([]byte(configText))[way])
				c, err := config.Read(filepath.Join(dir, "c.yml"))
				if err != nil {
					t.Fatal(err)
				}
				inv, err := inventory.Load(t.Context(), inventory.Request{Config: c})
				if err != nil {
					t.Fatal(err)
				}
				if got := fmt.Sprint(len(inv.Hosts), inv.Hosts[0].Name, inv.Hosts[0].Address, inv.Vars[0].Value); got != "1東京10.0.0.1grüß\ndich\n" {
					t.Errorf("got %q", got)
				}
			})
		}
	}
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	text, err := os.ReadFile("../testdata/demo/terraform.tfstate")
	if err != nil {
		t.Fatal(err)
	}
	// A named output is at the top of the file, and needs nothing after it.
	c := request(t, "{outputs: target_nodes_ips, allow_empty: true}")
	for n := range len(bytes.TrimSpace(text)) {
		if _, err := list(t, c, text[:n]); err == nil {
			t.Fatalf("the first %d bytes gave an inventory", n)
		}
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestBadInputIsNamed(t *testing.T) {
	const hosts = `"outputs": {"ips": {"value": {"a": "10.0.0.1"}}}`
	const instance = `{"version": 4, "resources": [{"mode": "managed", "type": "aws_instance", "name": "a", "instances": [`
	for _, c := range []struct{ start, repeated, want string }{
		{`{"a": "10.0.0.1", "a": "10.0.0.2"}`, "", `"a" appears twice`},
		{`{"version": 4, "outputs": {"ips": {"value": {"a": "10.0.0.1", "a": "10.0.0.2"}}}}`, "", `"a" appears twice`},
		{instance + `{"attributes": {"private_ip": "10.0.0.1", "private\u005fip": "10.0.0.2"}}]}]}`, "", `"private_ip" appears twice`},
		{instance + `{"attributes": {}}, {"attributes": {}}]}]}`, "", "lists aws_instance.a twice"},
		{`{"version": 4, ` + hosts + `, "resources": [{"mode": "data", "type": "x", "name": "y", "instances": [{"a": "` + "\xff" + `"}]}]}`, "", "invalid UTF-8"},
		{`{"version": 4, ` + hosts + `} {}`, "", "more follows"},
		{`{"version": 5, ` + hosts + `}`, "", "state version 5 is not supported"},
		{`{"version": 4, "resources": {}}`, "", "not a list"},
		{`{"format_version": "2.0", "values": {}}`, "", "not supported"},
		{"web1 = 10.0.0.1", "", "invalid JSON at byte 0"},
		{strings.Repeat("[", 200) + strings.Repeat("]", 200), "", "nested more than 128"},
		{"", "[", "exceeded max depth"},
		{"", "\x00", "invalid JSON"},
		{"", " ", "past the limit"},
		{`{"a": "`, "x", "past the limit"},
	} {
		var input io.Reader = strings.NewReader(c.start)
		if c.repeated != "" {
			input = io.MultiReader(input, endless(c.repeated[0]))
		}
		r := request(t, "allow_empty: true")
		r.Stdin = input
		_, err := inventory.Load(t.Context(), r)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q then %q: got %v, want %q", c.start, c.repeated, err, c.want)
		}
	}
}

func TestMessagesStayShort(t *testing.T) {
	entries := object{}
	for i := range 5000 {
		entries[fmt.Sprint(i, strings.Repeat("x", 200))] = "not an address"
	}
	input, _ := json.Marshal(entries)
	_, err := list(t, request(t, ""), input)
	if text := fmt.Sprint(err); len(text) > 5000 || !strings.HasPrefix(text, "5000 problems") || !strings.HasSuffix(text, "and 4980 more") {
		t.Errorf("got %d bytes:\n%.2000s", len(text), text)
	}
}
