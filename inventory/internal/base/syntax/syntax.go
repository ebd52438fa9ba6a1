// Package syntax reads and writes HCL. No error quotes the text, which may hold a secret.
package syntax

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/files"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// MaxFileMiB bounds a file of configuration.
const MaxFileMiB = 64

// ReadFile reads a file in either of HCL's syntaxes. Messages call it name.
func ReadFile(path, name string) (*hcl.File, error) {
	source, err := files.Read(path, MaxFileMiB)
	if err != nil {
		return nil, diag.New("cannot read %s: %v", diag.Quote(name), err).Try("Check the path and its permissions.")
	}
	return Parse(value.ToUTF8(source), name)
}

// Parse is like [ReadFile], for text in memory.
func Parse(source []byte, name string) (*hcl.File, error) {
	if strings.HasSuffix(name, ".json") || bytes.HasPrefix(bytes.TrimSpace(source), []byte("{")) {
		file, problems := hcljson.Parse(source, name)
		return file, Error(problems)
	}
	file, problems := hclsyntax.ParseConfig(source, name, hcl.InitialPos)
	return file, Error(problems)
}

// Error words the first of the problems, if any.
func Error(problems hcl.Diagnostics) error {
	if !problems.HasErrors() {
		return nil
	}
	first := problems[0]
	p := diag.New("it does not parse (%s)", first.Summary).Try("Correct the file.")
	if first.Subject != nil {
		return p.At(Place(*first.Subject))
	}
	return p
}

// Place words where a range starts.
func Place(r hcl.Range) string { return fmt.Sprintf("%s:%d", r.Filename, r.Start.Line) }

// Constant returns the value that HCL text spells.
func Constant(text string) (v cty.Value, ok bool) {
	expression, problems := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if problems.HasErrors() {
		return cty.DynamicVal, false
	}
	v, problems = expression.Value(nil)
	return v, !problems.HasErrors()
}

// Plain converts v to the types of package value. It fails if a part of v is unknown.
func Plain(v cty.Value) (any, error) {
	encoded, err := ctyjson.SimpleJSONValue{Value: v}.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return value.ParseJSON(encoded)
}

// Literal writes a value in HCL, which reads JSON but for templates and two escapes.
func Literal(v any) string {
	encoded, _ := json.Marshal(v) // every type of package value can be encoded
	toHCL := strings.NewReplacer("${", "$${", "%{", "%%{", `\\`, `\\`, `\b`, `\u0008`, `\f`, `\u000c`)
	return toHCL.Replace(string(encoded))
}
