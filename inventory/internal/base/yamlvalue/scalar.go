package yamlvalue

import (
	"encoding/json"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var numberForms = sync.OnceValue(func() (forms struct{ integer, base60, float, float60 *regexp.Regexp }) {
	forms.integer = regexp.MustCompile(`^[-+]?(0b[01_]+|0[0-7_]*|[1-9][\d_]*|0x[\da-fA-F_]+)$`)
	forms.base60 = regexp.MustCompile(`^[-+]?[1-9][\d_]*(:[0-5]?\d)+$`)
	forms.float = regexp.MustCompile(`^([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?$`)
	forms.float60 = regexp.MustCompile(`^[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*$`)
	return forms
})

// plainScalar types unquoted text by the rules of YAML 1.1, which Ansible
// follows: yes is true, 0755 is octal, 12:30 is 750 and 1e3 is text. What JSON
// cannot hold, such as a date or .inf, stays text.
func plainScalar(text string) any {
	const maxNumberLength = 1000
	switch text {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON":
		return true
	case "false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF":
		return false
	}
	if len(text) > maxNumberLength || !strings.ContainsRune("+-.0123456789", rune(text[0])) {
		return text
	}
	digits := strings.ReplaceAll(text, "_", "")
	forms := numberForms()
	switch {
	case forms.integer.MatchString(text):
		if n, ok := new(big.Int).SetString(digits, 0); ok {
			return json.Number(n.String())
		}
	case forms.base60.MatchString(text):
		n := new(big.Int)
		for part := range strings.SplitSeq(strings.TrimLeft(digits, "+-"), ":") {
			digit, _ := new(big.Int).SetString(part, 10)
			n.Mul(n, big.NewInt(60))
			n.Add(n, digit)
		}
		if text[0] == '-' {
			n.Neg(n)
		}
		return json.Number(n.String())
	case forms.float60.MatchString(text):
		if n, ok := Float(base60Float(digits)); ok {
			return n
		}
	case forms.float.MatchString(text):
		if n, ok := Float(digits); ok {
			return n
		}
	}
	return text
}

// base60Float turns 1:30.5 into 90.5.
func base60Float(text string) string {
	sum := 0.0
	for part := range strings.SplitSeq(strings.TrimLeft(text, "+-"), ":") {
		digit, _ := strconv.ParseFloat(part, 64) // too large a one is infinite, and stays text
		sum = sum*60 + digit
	}
	if text[0] == '-' {
		sum = -sum
	}
	return strconv.FormatFloat(sum, 'g', -1, 64)
}

// Float returns decimal text as a JSON number that Python reads as a float.
func Float(text string) (json.Number, bool) {
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsInf(f, 0) || math.IsNaN(f) {
		return "", false
	}
	text = strconv.FormatFloat(f, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return json.Number(text), true
}
