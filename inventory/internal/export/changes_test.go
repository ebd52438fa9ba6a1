package export

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestChangesToASingleFile(t *testing.T) {
	const body = "all:\n  hosts:\n    vault_token:\n      port: 1\n"
	ours := header("") + body
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(ours)
	for name, c := range map[string]struct{ old, want string }{
		"the same":                   {ours, "none"},
		"checked out on Windows":     {strings.ReplaceAll(ours, "\n", "\r\n"), "none"},
		"saved by Notepad":           {"\ufeff" + ours, "in its encoding"},
		"redirected by PowerShell":   {utf16, "in its encoding"},
		"blank":                      {"\r\n", "+all:"},
		"that of a folder":           {header("hosts.yml") + body, "-# Written"},
		"a copy from a folder":       {header("s.yml") + body, "did not write"},
		"the user's":                 {"# Written by me\n" + ours, "did not write"},
		"the user's, after a gap":    {strings.Repeat("\n", 5000) + body, "did not write"},
		"a host named like a secret": {strings.Replace(ours, "1", "2", 1), "-      port: 2"},
		"a marked secret":            {header("") + secretMark + body + "      pin: 7\n", "not shown"},
		"a quoted name":              {ours + `      "db pass": x` + "\n", "not shown"},
		"an INI line":                {ours + "h a=1 dbPass=x b=2\n", "not shown"},
	} {
		path := filepath.Join(t.TempDir(), "hosts.yml")
		if err := errors.Join(os.WriteFile(path, []byte(c.old), sharedMode), os.Chmod(path, sharedMode)); err != nil {
			t.Fatal(err)
		}
		x := &Export{Files: []File{newFile("", body, false)}}
		changes, err := x.Changes(path, false)
		got := "none"
		switch {
		case err != nil:
			got = err.Error()
		case len(changes) > 0:
			got = changes[0].Difference()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
