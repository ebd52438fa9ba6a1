package value

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// UTF8 returns r as UTF-8, following its byte order mark if it has one.
func UTF8(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ToUTF8 is like [UTF8], for text in memory.
func ToUTF8(encoded []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), encoded) // what cannot be decoded is replaced
	return text
}
