package settings

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestVariablesAreSplit(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("HOME", "/home/me")
	for _, name := range []string{"a,b", "prod.tfbackend"} {
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, test := range []struct {
		row         *Row
		typed, want string
	}{
		{Output.Row, " a, b,,", "a|b"},
		{Output.Row, "['a', 'b']", "a|b"},
		{Source.Row, "x, y", "x|y"},
		{Source.Row, "a,b", "a,b"},
		{Source.Row, "live/{a,b}/*,y", "live/{a,b}/*|y"},
		{Source.Row, "s3://b/k,1,gs://b/k", "s3://b/k,1|gs://b/k"},
		{Source.Row, "~/x,~/y,s3://b/~/k", "/home/me/x|/home/me/y|s3://b/~/k"},
		{BackendConfig.Row, "key=a,bucket=b", "key=a|bucket=b"},
		{BackendConfig.Row, "no_proxy=a.test,b.test,prod.tfbackend", "no_proxy=a.test,b.test|prod.tfbackend"},
		{BackendConfig.Row, `endpoints={s3="a",sts="b"},key=k`, `endpoints={s3="a",sts="b"}|key=k`},
		{BackendConfig.Row, "~/f,key=~/k", "/home/me/f|key=~/k"},
		{Binary.Row, "~/bin/tofu", "/home/me/bin/tofu"},
		{Config.Row, "~/a,b.yml", "/home/me/a,b.yml"},
		{User.Row, "~/me", "~/me"},
	} {
		values := Values{}
		err := values.addVariable(test.row, test.typed)
		if got := strings.Join(values.Texts(test.row), "|"); err != nil || got != test.want {
			t.Errorf("%s=%s: got %s, %v", test.row.Variable(), test.typed, got, err)
		}
	}
}

func TestSwitches(t *testing.T) {
	for want, texts := range map[bool]string{true: "true True 1 yes Y on t", false: "false FALSE 0 no n Off f"} {
		for text := range strings.FieldsSeq(texts) {
			if got, err := parseSwitch(!want, text); got != want || err != nil {
				t.Errorf("%s: %v, %v", text, got, err)
			}
		}
	}
	for _, text := range []string{"", "2", "maybe"} {
		if _, err := parseSwitch(false, text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestDurations(t *testing.T) {
	const day, refused = 24 * time.Hour, 0
	inSchema := regexp.MustCompile(Timeout.Pattern)
	for text, want := range map[string]time.Duration{
		"1m30s": 90 * time.Second, "1d": day, "1.5d": day * 3 / 2, "2d1h30m": 2*day + 90*time.Minute,
		"30": refused, "d": refused, "-1d": refused, "1d-1h": refused, "1h1d": refused, "1d1d": refused,
		"1e2d": refused, "1d0": refused, "1day": refused,
	} {
		got, err := parseDuration(text)
		if got != want || (err == nil) != (want != refused) || inSchema.MatchString(text) != (want != refused) {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
	if got, err := parseDuration("999999999d"); err == nil {
		t.Errorf("an overflow gives %v", got)
	}
	for text := range strings.FieldsSeq("off OFF False no 0 0s 0d") {
		if got, err := parseDurationOrOff(text); got != 0 || err != nil {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
}

func TestLayers(t *testing.T) {
	parse := func(flags string) Values {
		values := Values{}
		for flag := range strings.FieldsSeq(flags) {
			name, typed, _ := strings.Cut(flag, "=")
			row := table[slices.IndexFunc(table, func(row *Row) bool { return row.Flag == name })]
			if err := values.AddFlag(row, typed); err != nil {
				t.Fatal(err)
			}
		}
		return values
	}
	for _, test := range []struct{ above, below, want string }{
		{"user=a", "user=b workspace=w", "user=a workspace=w"},
		{"output=a", "output=b,c", "output=a"},
		{"output=a", "from=machines", "output=a"},
		{"from=machines", "output=a", "from=machines"},
		{"allow-empty=false", "allow-empty=true", "allow-empty=false"},
	} {
		below := parse(test.below)
		if got := parse(test.above).Over(below).Fingerprint(); !slices.Equal(got, parse(test.want).Fingerprint()) {
			t.Errorf("%s over %s: %q", test.above, test.below, got)
		}
		if !slices.Equal(below.Fingerprint(), parse(test.below).Fingerprint()) {
			t.Errorf("%s changed what lies below it", test.above)
		}
	}
}
