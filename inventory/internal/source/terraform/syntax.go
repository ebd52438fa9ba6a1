package terraform

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

const maxFileMiB = 64

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(value.UTF8(file), maxFileMiB<<20+1))
	if len(text) > maxFileMiB<<20 {
		return nil, fmt.Errorf("it is larger than %d MiB", maxFileMiB)
	}
	return text, err
}

// parseFile reads a file in either of HCL's syntaxes. Messages call it name.
func parseFile(path, name string) (*hcl.File, error) {
	source, err := readText(path)
	if failed, ok := errors.AsType[*os.PathError](err); ok {
		err = failed.Err
	}
	if err != nil {
		return nil, diag.New("cannot read %s: %v", diag.Quote(name), err).Try("Check the path and its permissions.")
	}
	return parseSource(source, name)
}

func parseSource(source []byte, name string) (*hcl.File, error) {
	if strings.HasSuffix(name, ".json") || bytes.HasPrefix(bytes.TrimSpace(source), []byte("{")) {
		file, problems := hcljson.Parse(source, name)
		return file, syntaxError(problems)
	}
	file, problems := hclsyntax.ParseConfig(source, name, hcl.InitialPos)
	return file, syntaxError(problems)
}

// syntaxError words the first of the problems, if any. HCL's details may quote a secret.
func syntaxError(problems hcl.Diagnostics) error {
	if !problems.HasErrors() {
		return nil
	}
	first := problems[0]
	p := diag.New("it does not parse (%s)", first.Summary).Try("Correct the file.")
	if first.Subject != nil {
		return p.At(place(*first.Subject))
	}
	return p
}

func place(r hcl.Range) string { return fmt.Sprintf("%s:%d", r.Filename, r.Start.Line) }

// constant returns the value that HCL text spells.
func constant(text string) (v cty.Value, ok bool) {
	expression, problems := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if problems.HasErrors() {
		return cty.DynamicVal, false
	}
	v, problems = expression.Value(nil)
	return v, !problems.HasErrors()
}

// plain converts v to the types of package value. It fails if a part of v is unknown.
func plain(v cty.Value) (any, error) {
	encoded, err := ctyjson.SimpleJSONValue{Value: v}.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return value.ParseJSON(encoded)
}
