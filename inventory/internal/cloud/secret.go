package cloud

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/paths"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// File reads the file of credentials that a setting names, if any. A failure is reported
// without the path: that may be the secret itself, given to the wrong setting.
func (a *Arguments) File(setting, path string) []byte {
	if path == "" {
		return nil
	}
	content, err := files.Read(a.Path(path), 1)
	if err != nil {
		a.Report(diag.New("cannot read the file that %s names: %v", setting, err).
			Try("Correct the path. A relative one starts at the stack's folder."))
	}
	return content
}

// FileText is like [Arguments.File] for text, which it returns without the white space around it.
func (a *Arguments) FileText(setting, path string) string {
	return strings.TrimSpace(string(value.ToUTF8(a.File(setting, path))))
}

// FileOrText returns what is in the file that text names or, if there is none, text itself.
func (a *Arguments) FileOrText(setting, text string) string {
	if paths.Exists(a.Path(text)) {
		return a.FileText(setting, text)
	}
	return strings.TrimSpace(text)
}

// A CustomerKey is an AES-256 key that the user, not the store, keeps. Its fields are in base64.
type CustomerKey struct{ Key, SHA256, MD5 string }

// CustomerKey returns the zero key for "".
func (a *Arguments) CustomerKey(setting, encoded string) CustomerKey {
	if encoded == "" {
		return CustomerKey{}
	}
	key, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(key) != 32 {
		a.Report(diag.New("%s does not give a key of 32 bytes in base64", setting).
			Try("Give it the 44 characters of the key that the state was written with."))
	}
	encode := base64.StdEncoding.EncodeToString
	long, short := sha256.Sum256(key), md5.Sum(key)
	return CustomerKey{Key: encode(key), SHA256: encode(long[:]), MD5: encode(short[:])}
}

// Digest stands for credentials, or anything else, without showing them.
func Digest(texts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", texts)))
}
