package folder

import "testing"

func TestMaskCredentials(t *testing.T) {
	for text, want := range map[string]string{
		`Get "https://TOKEN@host/state": EOF`: `Get "(sensitive)@host/state": EOF`,
		`Get "https://TOKEN:***@host": EOF`:   `Get "(sensitive)@host": EOF`,
		"at https://me:p/a@ss@host":           "at (sensitive)@host",
		"parse https//TOKEN@host":             "parse (sensitive)@host",
		"proxy TOKEN:x@host:3128":             "proxy (sensitive)@host:3128",
		"https://host/?sig=a@b&se=1":          "(sensitive)",
		"https://host/?sig=a&se=1":            "https://host/?sig=(sensitive)&se=(sensitive)",
		"https://me:a?b=c@host":               "(sensitive)",
		"host=db password=a/b@TOKEN user=me":  "host=db (sensitive) user=me",
		"Who: ci@runner at https://host/app":  "Who: ci@runner at https://host/app",
	} {
		if got := MaskCredentials(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
		if holds := (Backend{Values: map[string]any{"address": text}}).MayHoldSecret(); holds != (text != want) {
			t.Errorf("%s: MayHoldSecret is %v", text, holds)
		}
	}
}
