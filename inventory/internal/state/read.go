package state

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// Input that a caller may be able to explain better, or to read another way.
var (
	ErrBlank = diag.New("the input is empty").
			Try("If a command was to write it, check that command. A state file is also empty while Terraform rewrites it.")
	ErrNeverApplied = diag.New("there is no state: the stack was never applied").
			Try("Run `terraform apply`, or check the folder, workspace and backend settings.").OfKind(diag.NoState)
	ErrEncrypted = diag.New("the state is encrypted by OpenTofu").
			Try("Give --source the stack's folder, with the key in the environment, so that tofu decrypts it.")
	errPlan = diag.New("this is a plan, not a state").
		Try("Give --source the stack's folder or its state. To see what a plan would wipe, run `tf-inventory guard PLAN`.")
	errPointer = diag.New("this file only says which backend the stack uses; it is not a state").
			Try("Give --source the stack's folder, the one that holds .terraform.")
)

func corruptState(why string) diag.Problem {
	return diag.New("the input is corrupt or not a Terraform state: %s", why).
		Try("Save it again with `terraform state pull` or `terraform output -json`, or restore it from a backup.")
}

// Read reads a state, the result of `show -json` or `output -json`, or the
// value of one output. It checks all of the input, also what it does not keep.
func Read(r io.Reader, need Need) (*State, error) {
	return read(r, need, (*value.Document).End)
}

// ReadFirst is like [Read], but ignores whatever follows the document.
func ReadFirst(r io.Reader, need Need) (*State, error) {
	return read(r, need, func(*value.Document) error { return nil })
}

func read(r io.Reader, need Need, end func(*value.Document) error) (*State, error) {
	rd, d, err := newReader(r, need)
	if err != nil {
		return nil, errPlan
	}
	err = rd.document(d)
	if err == nil {
		err = end(rd.input)
	}
	if err == nil {
		err = rd.classify(d)
	}
	if err == nil {
		err = rd.state.sort()
	}
	if err != nil {
		return nil, rd.explain(err, corruptState)
	}
	return &rd.state, nil
}

// explain words a decoding error without quoting the input. Corrupt words what is wrong with its form.
func (r *reader) explain(err error, corrupt func(why string) diag.Problem) error {
	if p, ok := errors.AsType[diag.Problem](err); ok {
		return p
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return diag.New("cannot read it: %v", pathErr.Err).Try("Check the path and its permissions.")
	}
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	var line int
	if isSyntax {
		line = r.input.Line(syntax.ByteOffset) // before any more is read
	}
	if stray, ok := r.input.TextBefore(); ok {
		return notAlone(stray)
	}
	if stray, ok := errors.AsType[value.StrayText](err); ok {
		return notAlone(stray)
	}
	switch {
	case errors.Is(err, io.EOF):
		return ErrBlank
	case errors.Is(err, io.ErrUnexpectedEOF):
		return corrupt("it is truncated")
	case isSyntax && errors.Is(err, jsontext.ErrDuplicateName):
		return corrupt("the key " + diag.Quote(syntax.JSONPointer.LastToken()) + " appears twice in one object")
	case isSyntax:
		why := diag.Clip(syntax.Err.Error(), 80)
		return corrupt(fmt.Sprintf("invalid JSON at byte %d, on line %d: %s", syntax.ByteOffset, line, why))
	}
	return corrupt(err.Error())
}

// keepTextOut does not advise saving the input again: the same command would give the same text.
const keepTextOut = `Remove the other text, or keep it out of the command's output:
with setup-terraform in GitHub Actions, set terraform_wrapper: false;
with Terragrunt, set TG_TF_FORWARD_STDOUT=true;
and do not merge stderr into it, as 2>&1 and a terminal do.`

func notAlone(stray value.StrayText) error {
	fix := keepTextOut
	if stray.IsJSON {
		fix = "If these are several stacks, give each its own file.\n" + fix
	}
	return diag.New("the input is not JSON alone: %v", stray).Try("%s", fix)
}

// A reader holds what is known while a document streams by. Members may come in
// any order, so the format is settled only at the end.
type reader struct {
	need    Need
	meter   meter
	input   *value.Document
	state   State
	members map[string][]byte // top-level members that were not streamed
	bare    []byte            // the document, if it is not an object

	sawResources, sawRootModule, sawInstance bool
	keptBytes                                int

	typeNeeds map[string]*typeNeed

	dependsOn map[*Instance][]string // filled only for a plan
}

// newReader fails only with [ErrBinaryPlan].
func newReader(r io.Reader, need Need) (*reader, *value.Decoder, error) {
	const zipMagic = "PK\x03\x04"
	buffered := bufio.NewReaderSize(r, 64<<10)
	magic, _ := buffered.Peek(len(zipMagic))
	if string(magic) == zipMagic {
		return nil, nil, ErrBinaryPlan
	}
	rd := &reader{need: need, meter: meter{r: value.UTF8(buffered)}, members: map[string][]byte{}}
	rd.typeNeeds = map[string]*typeNeed{}
	rd.input = value.NewDocument(&rd.meter)
	return rd, rd.input.Decoder, nil
}

func (r *reader) document(d *value.Decoder) (err error) {
	if d.PeekKind() != '{' {
		r.bare, err = d.Raw()
		return err
	}
	return d.Object(func(name string) error {
		kind := d.PeekKind()
		switch {
		case name == "resources" && kind == '[':
			r.sawResources = true
			return d.Array(func() error { return r.resource(d) })
		case name == "values" && kind == '{':
			return r.shownValues(d)
		case name == "resource_changes" && kind == '[', name == "planned_values" && kind == '{':
			return errPlan
		}
		return r.hold(d, r.members, name)
	})
}

// hold keeps the text of the next value for when the format is known.
func (r *reader) hold(d *value.Decoder, members map[string][]byte, name string) error {
	const entryBytes = 256
	raw, err := d.Raw()
	if err != nil {
		return err
	}
	members[name] = raw
	return r.charge(entryBytes + len(raw))
}

func (r *reader) charge(size int) error {
	r.keptBytes += size
	if r.keptBytes > maxKeptBytes {
		return tooLarge("what is needed of it would take more than 400 MiB of memory")
	}
	return nil
}

// has reports whether a held member is of a kind, which is named by its first byte: '0' for a number.
func (r *reader) has(name string, kind jsontext.Kind) bool {
	return jsontext.Value(r.members[name]).Kind() == kind
}

func (r *reader) classify(d *value.Decoder) error {
	versioned := r.has("version", '0')
	hasModules := r.has("modules", '[')
	// Before Terraform 0.9, a state with modules could name its "remote" too.
	namesBackend := r.has("backend", '{') || (r.has("remote", '{') && !hasModules)
	hasContent := r.sawResources || hasModules || r.has("resources", '{') || r.has("outputs", '{')
	switch {
	case r.bare != nil:
		v, err := d.Over(r.bare).Value()
		r.setBare(v)
		return err
	case r.has("encrypted_data", '"'):
		return ErrEncrypted
	case versioned && namesBackend:
		return errPointer
	case versioned && !hasContent && r.has("hosts", '[') && snapshotHosts().Match(r.members["hosts"]):
		return ErrSnapshot
	case r.has("format_version", '"'):
		return r.finishShown(d)
	case versioned && (hasContent || r.has("serial", '0')):
		return r.finishVersioned(d)
	case r.sawResources, r.sawRootModule, r.has("lineage", '"') && r.has("serial", '0'):
		return errors.New("it has no version")
	}
	return r.finishOutputs(d)
}

func (r *reader) finishVersioned(d *value.Decoder) error {
	lineage, _ := d.Over(r.members["lineage"]).Value() // either may be missing
	r.state.Lineage = value.Text(lineage)
	r.state.Serial, _ = strconv.ParseInt(string(r.members["serial"]), 10, 64)
	version := string(r.members["version"])
	switch version {
	case "1", "2", "3":
		return r.finishFlat(d)
	case "4":
		return r.finishVersion4(d)
	}
	return diag.New("state version %s is not supported; versions 1 to 4 are", diag.Clip(version, 20)).
		Try("Upgrade tf-inventory, or read the result of `terraform show -json`.")
}

// add counts an instance, and keeps it if it is needed.
func (r *reader) add(inst *Instance) error {
	const instanceBytes, clueBytes = 200, 48
	if err := r.meter.startPart(); err != nil {
		return err
	}
	r.sawInstance = true
	if !inst.Data {
		r.state.Managed++
	}
	if !r.wants(inst.Type) {
		return nil
	}
	inst.ID = value.Text(inst.Attrs["id"])
	r.needOf(inst.Type).distill(inst)
	r.state.Instances = append(r.state.Instances, inst)
	size := instanceBytes + len(inst.Key.Text) + len(inst.Module) + len(inst.Name) + value.Weight(inst.Attrs)
	for _, clue := range inst.Clues {
		size += clueBytes + len(clue.Text)
	}
	return r.charge(size)
}

// attributes decodes the needed attributes of an instance.
func (r *reader) attributes(d *value.Decoder, inst *Instance) (err error) {
	switch need := r.needOf(inst.Type); {
	case need.decodesAll():
		inst.Attrs, err = allAttributes(d)
	case need.wanted():
		inst.Attrs, err = d.Pick(need.selection)
	default:
		err = d.Skip()
	}
	return err
}

func (r *reader) wants(resourceType string) bool { return r.needOf(resourceType).wanted() }

func (r *reader) needOf(resourceType string) *typeNeed {
	const maxRemembered = 10_000 // no real state has so many types
	need := r.typeNeeds[resourceType]
	if need == nil {
		need = r.need.of(resourceType)
		if len(r.typeNeeds) < maxRemembered {
			r.typeNeeds[resourceType] = need
		}
	}
	return need
}

func allAttributes(d *value.Decoder) (map[string]any, error) {
	v, err := d.Value()
	if err != nil || v == nil {
		return nil, err
	}
	attrs, ok := v.(map[string]any)
	if !ok {
		return nil, errors.New("the attributes of an instance are not an object")
	}
	return attrs, nil
}

// text decodes the next value, which must be a string or null.
func text(d *value.Decoder) (string, error) {
	v, err := d.Value()
	if err != nil || v == nil {
		return "", err
	}
	s, ok := v.(string)
	if !ok {
		return "", errors.New("the value at " + diag.Quote(string(d.StackPointer())) + " is not a string")
	}
	return s, nil
}

// resourceField decodes the next value into res, if name is one of its fields.
func resourceField(d *value.Decoder, res *Resource, name string) (err error) {
	switch name {
	case "type":
		res.Type, err = text(d)
	case "name":
		res.Name, err = text(d)
	case "module":
		res.Module, err = text(d)
	case "mode":
		var mode string
		mode, err = text(d)
		res.Data = mode != "managed" && mode != ""
	default:
		err = d.Skip()
	}
	return err
}

var errUnnamed = errors.New("a resource has no type or no name")
