package address

import (
	"errors"
	"strings"
	"testing"
)

var spellings = map[string]string{
	"10.0.0.5/32": "10.0.0.5", "10.0.0.4/31": "10.0.0.4", "2001:db8::5/64": "2001:db8::5", "::ffff:10.0.0.5": "10.0.0.5",
	"[10.0.0.5]:22": "10.0.0.5:22", "fe80::1%eth0": "fe80::1%eth0", "\u00a0web_1.example.com.\t": "web_1.example.com.", "3com": "3com",

	"": "absent", "DHCP": "absent", "0.0.0.0": "absent", "::": "absent",

	"10.0.0.0/24": "bad", "2001:db8::/64": "bad", "010.0.0.1": "bad", "10.1": "bad", "0x7f000001": "bad", "12345": "bad",
	"a:0": "bad", "a:65536": "bad", "a:": "bad", "a b": "bad", "a..b": "bad", "-a": "bad", "[-a]": "bad", "a;b": "bad", "$(a)": "bad",
	"root@a": "bad", "https://a": "bad", "fe80::1%$(a)": "bad", "{{a}}": "bad", strings.Repeat("a", 64): "bad",
}

func TestParse(t *testing.T) {
	for text, want := range spellings {
		a, err := Parse(text)
		got := a.String()
		if errors.Is(err, ErrAbsent) {
			got = "absent"
		} else if err != nil {
			got = "bad"
		}
		if got != want {
			t.Errorf("Parse(%q) = %s (%v), want %s", text, got, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a, err := Parse(text)
		if err != nil {
			return
		}
		if a.Host[0] == '-' || strings.ContainsAny(a.Host, " \n{$;'\"`/\\") {
			t.Fatalf("%q gives the unsafe host %q", text, a.Host)
		}
		if again, err := Parse(a.String()); again != a {
			t.Fatalf("%q gives %v, which gives %v (%v)", text, a, again, err)
		}
	})
}
