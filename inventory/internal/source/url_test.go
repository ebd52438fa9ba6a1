package source

import (
	"fmt"
	"strings"
	"testing"
)

func TestWithoutCredentials(t *testing.T) {
	for url, want := range map[string]string{
		"s3://b/a?x=y":                      "s3://b/a?x=y",
		"s3://b/a?design=1@2":               "s3://b/a?design=1@2",
		"s3://b/a?X-Amz-Signature=s":        "s3://b/a",
		"s3://b/a?Expires=1&Signature=s":    "s3://b/a",
		"gs://b/a?b?x-goog-credential=s":    "gs://b/a",
		"azurerm://a/c/b?sv=1&sig=s":        "azurerm://a/c/b",
		"s3://key:se/cret@b/a":              "s3://b/a",
		"https://me:s@example.test/a?s":     "https://example.test/a",
		"postgres://db.test/a?password=s":   "postgres://db.test/a",
		"remote://hcp.test/org/web?token=s": "remote://hcp.test/org/web",
	} {
		if got := withoutCredentials(url); got != want {
			t.Errorf("%s: %s", url, got)
		}
	}
}

// FuzzURL checks that a password or a signature stays out of what messages show.
func FuzzURL(f *testing.F) {
	f.Add("ci", "a/b@c", "/api/state?x=1")
	f.Fuzz(func(t *testing.T, user, password, path string) {
		const secret = "s3cr3t"
		if strings.Contains(user+password+path, secret) || strings.Contains(user, "/") {
			return
		}
		for _, location := range []string{
			"https://" + user + ":" + password + secret + password + "@example.com/" + path,
			"s3://states/" + path + "?X-Amz-Signature=" + secret,
		} {
			_, err := parseURL(location)
			if said := fmt.Sprint(withoutCredentials(location), err); strings.Contains(said, secret) {
				t.Fatalf("%s is shown as %s", location, said)
			}
		}
	})
}
