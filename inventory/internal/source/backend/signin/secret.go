package signin

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

const maxFileSize = 1 << 20

// ReadFile reads the file of credentials that a setting names. Its error leaves
// out the path: that may be the secret itself, given to the wrong setting.
func ReadFile(setting, path string) ([]byte, error) {
	content, err := readStart(path)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, diag.New("cannot read the file that %s names: %v", setting, failed.Err).
			Try("Correct the path. A relative one starts at the stack's folder.")
	}
	if len(content) > maxFileSize {
		return nil, diag.New("the file that %s names is over 1 MiB, too large for credentials", setting).
			Try("Correct the path.")
	}
	return content, err
}

func readStart(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileSize+1))
}

// ReadText is like [ReadFile] for text, which it returns without the white space around it.
func ReadText(setting, path string) (string, error) {
	content, err := ReadFile(setting, path)
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(string(value.ToUTF8(content))), nil
}

// A CustomerKey is an AES-256 key that the user, not the store, keeps. Both fields are in base64.
type CustomerKey struct{ Key, SHA256 string }

// ParseCustomerKey returns the zero key for "".
func ParseCustomerKey(setting, encoded string) (CustomerKey, error) {
	if encoded == "" {
		return CustomerKey{}, nil
	}
	key, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(key) != 32 {
		return CustomerKey{}, diag.New("%s does not give a key of 32 bytes in base64", setting).
			Try("Give it the 44 characters of the key that the state was written with.")
	}
	sum := sha256.Sum256(key)
	return CustomerKey{base64.StdEncoding.EncodeToString(key), base64.StdEncoding.EncodeToString(sum[:])}, nil
}
