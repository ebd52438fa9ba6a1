package binary

import "testing"

func TestPlainWordsHoldNoSecret(t *testing.T) {
	const stderr = "Warning: unrelated\n\x1b[31m╷\x1b[0m\n\x1b[31m│\x1b[0m \x1b[1mError: \x1b[0mcannot reach https://me:p@ss@host/state?sig=abc&x=1\n" +
		"│\n│   on main.tf line 3:\n│    3:   passphrase = \"literal\"\n│     ├────\n│     │ var.p is \"shown\"\n" +
		"│ host=db password=plain with from-the-environment\n╵\n"
	const want = "Error: cannot reach (sensitive)@host/state?sig=(sensitive)&x=(sensitive)\n" +
		"on main.tf line 3:\nhost=db password=(sensitive) with (sensitive)"
	if got := plainWords(stderr, secretVariables(map[string]string{"TF_VAR_p": "from-the-environment", "HOME": "main.tf"})); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
