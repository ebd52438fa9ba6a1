package machine

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTagsThatNameSecretsAreLeftOut(t *testing.T) {
	for _, c := range []struct{ given, want any }{
		{map[string]any{"env": "prod", "api_key_prod": "x", "db_pwd": "x"}, map[string]any{"env": "prod"}},
		{[]any{"env:prod", "api_key:x", "token=x", "token"}, []any{"env:prod", "token"}},
	} {
		if diff := cmp.Diff(c.want, cleanTags(c.given)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}
