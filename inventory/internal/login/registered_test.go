package login

import (
	"bytes"
	"compress/gzip"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/tfinventory/tf-inventory/inventory/internal/state"
)

type object = map[string]any

type testKey struct{ private, public string }

func newTestKey(t *testing.T, seed byte) testKey {
	t.Helper()
	private := ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize))
	block, err := ssh.MarshalPrivateKey(private, "")
	if err != nil {
		t.Fatal(err)
	}
	public, err := ssh.NewPublicKey(private.Public())
	if err != nil {
		t.Fatal(err)
	}
	return testKey{string(pem.EncodeToMemory(block)), strings.TrimSpace(string(ssh.MarshalAuthorizedKey(public)))}
}

func packed(text string) string {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return base64.StdEncoding.EncodeToString(zipped.Bytes())
}

func TestKeyCandidates(t *testing.T) {
	a, b := newTestKey(t, 1), newTestKey(t, 2)
	indented := strings.ReplaceAll(b.private, "\n", "\n    ")
	cloudInit := fmt.Sprintf("#cloud-config\nssh_authorized_keys:\n- %s\nssh_keys:\n  ed25519_private: |\n    %s\n  ed25519_public: %s\n",
		a.public, indented, b.public)
	writesFiles := fmt.Sprintf("ssh_authorized_keys: [%s]\nwrite_files:\n- {content: %q, path: /a}\n- {content: %s, path: /b}\n",
		a.public, b.private, b.public)
	for name, test := range map[string]struct {
		resources map[string]object // by type
		want      string            // the registered keys, and the others
	}{
		"no evidence":      {nil, "[] [a b]"},
		"key pair":         {map[string]object{"aws_key_pair": {"public_key": b.public}}, "[b] [a]"},
		"unknown provider": {map[string]object{"acme_login": {"key": b.public + " me@here"}}, "[b] [a]"},
		"metadata": {
			map[string]object{"google_compute_instance": {"metadata": object{"ssh-keys": "me:" + a.public + "\nyou:" + b.public}}},
			"[a b] []",
		},
		"cloud-init":           {map[string]object{"aws_instance": {"user_data": cloudInit}}, "[a] []"},
		"packed cloud-init":    {map[string]object{"aws_instance": {"user_data_base64": packed(cloudInit)}}, "[a] []"},
		"both halves in files": {map[string]object{"aws_instance": {"user_data": writesFiles}}, "[a] [b]"},
		"script": {
			map[string]object{"aws_instance": {"user_data": "echo " + a.public + " >> authorized_keys\necho gate " + b.public + " >> known_hosts"}},
			"[a] [b]",
		},
		"host key that is also a key pair": {
			map[string]object{"aws_key_pair": {"public_key": b.public}, "aws_transfer_server": {"host_key": b.private}},
			"[] [a]",
		},
		"login key that the jump host gets too": {
			map[string]object{"aws_key_pair": {"public_key": b.public}, "aws_instance": {"user_data": "echo '" + b.private + "' > id"}},
			"[b] [a]",
		},
		"only stored": {
			map[string]object{"github_repository_deploy_key": {"key": a.public}, "local_file": {"content": b.public}},
			"[] [a b]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var resources []object
			add := func(resourceType, name string, attributes object) {
				instances := []object{{"attributes": attributes}}
				resources = append(resources, object{"mode": "managed", "type": resourceType, "name": name, "instances": instances})
			}
			add("tls_private_key", "a", object{"private_key_openssh": a.private, "public_key_openssh": a.public})
			for resourceType, attributes := range test.resources {
				add(resourceType, "this", attributes)
			}
			outputs := object{"again": object{"value": a.private}, "b": object{"value": b.private}}
			text, _ := json.Marshal(object{"version": 4, "resources": resources, "outputs": outputs})
			var need state.Need
			RequireCandidates(&need)
			st, err := state.Read(bytes.NewReader(text), need)
			if err != nil {
				t.Fatal(err)
			}
			got := fmt.Sprint(KeyCandidates(st))
			if got = strings.NewReplacer("tls_private_key.", "", "output.", "").Replace(got); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}
