// Package secrecy judges by a name whether a value is a secret.
package secrecy

import (
	"slices"
	"strings"
	"unicode"
)

// A Degree says how carefully a value is kept.
type Degree uint8

// The degrees of secrecy.
const (
	Plain Degree = iota
	// Suspected is only named like a secret. Reports mask it, and caches leave it out.
	Suspected
	// Sensitive is known to be one. A file holds it only with the user's consent.
	Sensitive
)

const separators = "_-."

// How the names of secrets end, without case or separators. Providers' schemas leave most of these unmarked.
var (
	loginEndings  = []string{"password", "privatekey"}
	secretEndings = append(strings.Fields(`passwd pwd passphrase passworddata secret token credentials
		accesskey apikey authkey encryptionkey licensekey masterkey productkey rawkey secretkey sharedkey signingkey
		keyraw keyrsa privatekeyopenssh privatekeypem
		cloudinit customdata startupscript userdata userdatabase64 vendordata`), loginEndings...)
)

// Of judges an attribute, a tag or a variable by its name. What Ansible
// logs in with is [Sensitive]; of any other name we can only suspect.
func Of(name string) Degree {
	letters := strings.Map(letterOrDigit, name)
	endsName := func(ending string) bool { return strings.HasSuffix(letters, ending) }
	// Unlike the other endings, "pass" also ends words such as bypass.
	pass := endsName("pass") && startsWord(name, len(name)-len("pass"))
	switch {
	case strings.HasPrefix(name, "ansible_") && (pass || slices.ContainsFunc(loginEndings, endsName)):
		return Sensitive
	case pass, slices.ContainsFunc(secretEndings, endsName):
		return Suspected
	}
	return Plain
}

// LikeSecret reports whether a name suggests any secrecy.
func LikeSecret(name string) bool { return Of(name) != Plain }

// LikeSecrets is like [LikeSecret], and also takes a plural and a bare "pass". It suits masking, where a false alarm loses nothing.
func LikeSecrets(name string) bool {
	return LikeSecret("_"+name) || LikeSecret(strings.TrimSuffix(name, "s"))
}

// LikeSecretTag is like [LikeSecret], and also sees through a stage or a number at the end, as in api_key_prod.
func LikeSecretTag(key string) bool {
	if LikeSecret(key) {
		return true
	}
	stem := strings.TrimRight(key, "0123456789"+separators)
	for _, stage := range []string{"dev", "prod", "production", "qa", "stage", "staging", "test"} {
		start := len(stem) - len(stage)
		if startsWord(stem, start) && strings.EqualFold(stem[start:], stage) {
			return LikeSecret(strings.TrimRight(stem[:start], separators))
		}
	}
	return stem != key && LikeSecret(stem)
}

func letterOrDigit(r rune) rune {
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return unicode.ToLower(r)
	}
	return -1
}

// startsWord reports whether a word other than the first starts at i, as in db_pass or dbPass.
func startsWord(name string, i int) bool {
	if i < 1 {
		return false
	}
	before, first := rune(name[i-1]), rune(name[i])
	return !unicode.IsLetter(before) || unicode.IsLower(before) && unicode.IsUpper(first)
}
