package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

const savePlan = "Save one with `terraform plan -out=tfplan`, and pass that file or the result of `terraform show -json tfplan`."

// ErrBinaryPlan reports a plan that only Terraform itself can read.
var ErrBinaryPlan = diag.New("a binary plan cannot be read from a stream").
	Try("Pass the plan's path, or pipe `terraform show -json PLAN`.")

func corruptPlan(why string) diag.Problem {
	return diag.New("the input is corrupt or not a Terraform plan: %s", why).Try(savePlan)
}

// A Plan is a stack as it stands, and what an apply would do to it.
type Plan struct {
	Before     *State
	Changes    []*Change         // all but the no-ops
	NewOutputs []string          // outputs that only the apply will create
	Moved      map[string]string // the new address for each old one
	// Deferred are the data sources that only the apply will read. Before lacks them.
	Deferred []*Resource
	// UnknownOutputs are those whose new value waits for the apply.
	UnknownOutputs []string
	Config         *tfjson.ConfigModule
	// Incomplete is set if the plan is known to leave changes for later, as with -target.
	Incomplete bool
}

// A Change is what a plan does to one object.
type Change struct {
	*Instance
	Actions tfjson.Actions
	Reason  tfjson.ActionReason
	// ForcedBy are the paths of the attributes that force a replacement.
	ForcedBy [][]string
	// Unknown are the attributes whose new value waits on another resource or the provider.
	Unknown   []string
	DependsOn []string
	// Update is nil unless the object is changed in place.
	Update *Update
}

// An Update has the top-level attributes of an object that change, and those that
// the [Need] names. Sensitive ones are not marked.
type Update struct {
	Before, After map[string]any
	AfterUnknown  map[string]any // true where After lacks a value that waits for the apply
}

// Deletes reports whether the object is destroyed, with or without a successor.
func (c *Change) Deletes() bool { return slices.Contains(c.Actions, tfjson.ActionDelete) }

// Displaces reports whether the object is destroyed, or is forgotten while a new one takes its place.
func (c *Change) Displaces() bool {
	return c.Deletes() || c.Creates() && slices.Contains(c.Actions, tfjson.ActionForget)
}

// Creates reports whether a new object is made.
func (c *Change) Creates() bool { return slices.Contains(c.Actions, tfjson.ActionCreate) }

// ReadPlan reads the result of `show -json PLAN`. It streams the document, and
// decodes one change at a time, because a plan repeats the state four times.
func ReadPlan(r io.Reader, need Need) (*Plan, error) {
	rd, d, err := newReader(r, need)
	if err != nil {
		return nil, err
	}
	rd.dependsOn = map[*Instance][]string{}
	p := &planReader{reader: rd, plan: Plan{Moved: map[string]string{}}, changed: map[object]bool{}}
	if d.PeekKind() == '{' {
		err = d.Object(func(name string) error { return p.member(d, name) })
	} else {
		err = d.Skip()
	}
	if err == nil {
		err = rd.input.End()
	}
	if stray, ok := errors.AsType[value.StrayText](err); ok && stray.IsJSON && !p.sawPlan {
		return nil, diag.New("this is not a plan, or not a plan alone: %v", stray).
			Try("If it is the log that `terraform plan` prints as JSON, pass the file that its -out writes.\n%s", keepTextOut)
	}
	if err == nil {
		err = p.finish(d)
	}
	if err != nil {
		return nil, rd.explain(err, corruptPlan)
	}
	return &p.plan, nil
}

type planReader struct {
	*reader
	plan    Plan
	header  tfjson.Plan
	sawPlan bool
	errored bool
	changed map[object]bool // objects whose change says what they were before
}

type object struct {
	address string
	deposed bool
}

func (p *planReader) member(d *value.Decoder, name string) error {
	if err := p.meter.startPart(); err != nil {
		return err
	}
	switch name {
	case "format_version":
		return decodeInto(d, &p.header.FormatVersion)
	case "complete":
		return decodeInto(d, &p.header.Complete)
	case "errored":
		p.sawPlan = true
		return decodeInto(d, &p.errored)
	case "configuration":
		return decodeInto(d, &p.header.Config)
	case "output_changes":
		p.sawPlan = true
		return decodeInto(d, &p.header.OutputChanges)
	case "resource_changes":
		p.sawPlan = true
		return d.Array(func() error { return p.change(d) })
	case "prior_state":
		return d.Object(func(name string) error {
			if name == "values" {
				return p.shownValues(d)
			}
			return d.Skip()
		})
	case "planned_values":
		p.sawPlan = true
	}
	return p.skipLong(d)
}

// skipLong skips a value that may be larger than one part may be.
func (p *planReader) skipLong(d *value.Decoder) error {
	if err := p.meter.startPart(); err != nil {
		return err
	}
	switch {
	case d.StackDepth() > value.MaxDepth:
		return value.ErrTooDeep
	case d.PeekKind() == '[':
		return d.Array(func() error { return p.skipLong(d) })
	case d.PeekKind() != '{':
		return d.Skip()
	}
	return d.Object(func(name string) error {
		if name == "root_module" || name == "child_modules" || name == "resources" {
			return p.skipLong(d)
		}
		return d.Skip()
	})
}

func decodeInto(d *value.Decoder, target any) error {
	raw, err := d.Bounded()
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(target); err != nil {
		return errors.New("the value at " + diag.Quote(string(d.StackPointer())) + " has the wrong form")
	}
	return nil
}

// A resourceChange leaves the values of a [tfjson.ResourceChange] as text, so
// that only the needed ones are decoded, and within the limits.
type resourceChange struct {
	tfjson.ResourceChange
	Index  jsontext.Value `json:"index"`
	Change struct {
		Actions         tfjson.Actions `json:"actions"`
		Before          jsontext.Value `json:"before"`
		BeforeSensitive jsontext.Value `json:"before_sensitive"`
		After           jsontext.Value `json:"after"`
		AfterUnknown    jsontext.Value `json:"after_unknown"`
		ReplacePaths    jsontext.Value `json:"replace_paths"`
	} `json:"change"`
}

func (p *planReader) change(d *value.Decoder) error {
	const changeBytes = 400
	if err := p.meter.startPart(); err != nil {
		return err
	}
	raw, err := d.ReadValue()
	if err != nil {
		return err
	}
	var rc resourceChange
	err = jsonv2.Unmarshal(raw, &rc)
	if err != nil || len(rc.Change.Actions) == 0 || rc.Type == "" || rc.Name == "" {
		return errors.New("a resource change is malformed, or has no type, name or actions")
	}
	if err := p.charge(changeBytes); err != nil {
		return err
	}
	if rc.Mode == tfjson.DataResourceMode {
		if rc.Change.Actions.Read() {
			p.plan.Deferred = append(p.plan.Deferred, &Resource{Module: rc.ModuleAddress, Data: true, Type: rc.Type, Name: rc.Name})
		}
		return nil
	}
	index, err := optionalValue(d, rc.Index)
	if err != nil {
		return err
	}
	res := &Resource{Module: rc.ModuleAddress, Type: rc.Type, Name: rc.Name}
	inst := &Instance{Resource: res, Key: keyOf(index), Deposed: rc.DeposedKey != ""}
	inst.Address = res.InstanceAddress(inst.Key)
	if !rc.Change.Actions.NoOp() {
		if err := p.addChange(d, &rc, inst); err != nil {
			return err
		}
	}
	if rc.Change.Before.Kind() != '{' {
		return nil // the plan creates it
	}
	return p.addBefore(d, &rc, inst)
}

// optionalValue decodes a member that may have been absent.
func optionalValue(d *value.Decoder, raw jsontext.Value) (any, error) {
	if len(raw) == 0 {
		return nil, nil
	}
	return d.Over(raw).Value()
}

// addBefore adds the object as it is before its change.
func (p *planReader) addBefore(d *value.Decoder, rc *resourceChange, inst *Instance) error {
	marks, err := optionalValue(d, rc.Change.BeforeSensitive)
	if err != nil {
		return err
	}
	p.changed[object{inst.Address, inst.Deposed}] = true
	if rc.PreviousAddress != "" {
		p.changed[object{rc.PreviousAddress, inst.Deposed}] = true
		p.plan.Moved[rc.PreviousAddress] = inst.Address
	}
	if err := p.attributes(d.Over(rc.Change.Before), inst); err != nil {
		return err
	}
	inst.Tainted = rc.ActionReason == tfjson.ActionReasonReplaceBecauseTainted
	inst.hideMarked(marks)
	return p.add(inst)
}

func (p *planReader) addChange(d *value.Decoder, rc *resourceChange, inst *Instance) error {
	replacePaths, err := optionalValue(d, rc.Change.ReplacePaths)
	if err != nil {
		return err
	}
	afterUnknown, err := optionalValue(d, rc.Change.AfterUnknown)
	if err != nil {
		return err
	}
	c := &Change{Instance: inst, Actions: rc.Change.Actions, Reason: rc.ActionReason}
	paths, _ := replacePaths.([]any)
	for _, path := range paths {
		steps := value.Texts(path)
		if len(steps) > 0 {
			c.ForcedBy = append(c.ForcedBy, steps)
		}
	}
	unknown, _ := afterUnknown.(map[string]any)
	for name, marks := range unknown {
		if anyMarked(marks) {
			c.Unknown = append(c.Unknown, name)
		}
	}
	p.plan.Changes = append(p.plan.Changes, c)
	if !c.Actions.Update() {
		return nil
	}
	return p.addUpdate(d, rc, c, unknown)
}

func (p *planReader) addUpdate(d *value.Decoder, rc *resourceChange, c *Change, unknown map[string]any) error {
	if rc.Change.Before.Kind() != '{' || rc.Change.After.Kind() != '{' {
		return errors.New("the update of " + diag.Clip(c.Address, 200) + " lacks its values before or after")
	}
	fields := differing(d.Over(rc.Change.Before), d.Over(rc.Change.After))
	maps.Copy(fields, p.need.Fields[c.Type])
	maps.DeleteFunc(unknown, func(_ string, marks any) bool { return !anyMarked(marks) })
	for name := range unknown {
		fields[name] = true // a null that becomes unknown reads the same
	}
	c.Update = &Update{AfterUnknown: unknown}
	selection := value.Select(fields, nil)
	var err error
	c.Update.Before, err = d.Over(rc.Change.Before).Pick(selection)
	if err != nil {
		return err
	}
	c.Update.After, err = d.Over(rc.Change.After).Pick(selection)
	if err != nil {
		return err
	}
	return p.charge(value.Weight(c.Update.Before) + value.Weight(c.Update.After) + value.Weight(unknown))
}

// differing returns the members whose text is not the same in two valid objects. It goes through both
// side by side, as Terraform sorts them. In any other order it returns more, which only costs time.
func differing(before, after *value.Decoder) Fields {
	next := func(d *value.Decoder) (name string, text []byte) { // the text is nil at the end
		if d.PeekKind() != '"' {
			return "", nil
		}
		token, _ := d.ReadToken()
		name = token.String()
		text, _ = d.ReadValue()
		return name, text
	}
	_, _ = before.ReadToken()
	_, _ = after.ReadToken()
	oldName, oldText := next(before)
	newName, newText := next(after)
	fields := Fields{}
	for oldText != nil || newText != nil {
		switch {
		case newText == nil, oldText != nil && oldName < newName:
			fields[oldName] = true
			oldName, oldText = next(before)
		case oldText == nil, newName < oldName:
			fields[newName] = true
			newName, newText = next(after)
		default:
			if !bytes.Equal(oldText, newText) {
				fields[oldName] = true
			}
			oldName, oldText = next(before)
			newName, newText = next(after)
		}
	}
	return fields
}

func anyMarked(marks any) bool {
	switch marks := marks.(type) {
	case []any:
		return slices.ContainsFunc(marks, anyMarked)
	case map[string]any:
		for _, mark := range marks {
			if anyMarked(mark) {
				return true
			}
		}
	}
	return marks == true
}

func (p *planReader) finish(d *value.Decoder) error {
	switch {
	case !p.sawPlan || p.header.FormatVersion == "":
		return diag.New("this is not a plan: a state, or the log that `terraform plan -json` prints, will not do").
			Try(savePlan)
	case p.header.Validate() != nil:
		return diag.New("plan format version %s is not supported", diag.Quote(p.header.FormatVersion)).
			Try("Upgrade tf-inventory.")
	case p.errored:
		return diag.New("the plan errored, so it does not show all that would change").
			Try("Fix the error that `terraform plan` printed, and plan again.")
	}
	p.state.Format = Planned
	p.plan.Before = &p.state
	if p.header.Config != nil {
		p.plan.Config = p.header.Config.RootModule
	}
	if err := p.outputsBefore(d); err != nil {
		return err
	}

	// OpenTofu does not say, but a whole plan has a change, if only a no-op, for every object.
	passedOver := p.dropRepeated()
	p.plan.Incomplete = passedOver
	if p.header.Complete != nil {
		p.plan.Incomplete = !*p.header.Complete
	}
	return p.state.sort()
}

// dropRepeated keeps one of each object that was read twice: from its change, which
// already gave it an address, and from the prior state, which adds what it depends on.
// It reports whether some managed object has no change.
func (p *planReader) dropRepeated() (passedOver bool) {
	dependsOn := map[string][]string{}
	p.state.Instances = slices.DeleteFunc(p.state.Instances, func(inst *Instance) bool {
		if inst.Address != "" {
			return false
		}
		address := inst.InstanceAddress(inst.Key)
		if !inst.Deposed {
			dependsOn[address] = p.dependsOn[inst]
		}
		repeated := p.changed[object{address, inst.Deposed}]
		if repeated {
			p.state.Managed--
		}
		passedOver = passedOver || !repeated && inst.Live()
		return repeated
	})
	for _, c := range p.plan.Changes {
		c.DependsOn = dependsOn[c.Address]
	}
	return passedOver
}

// outputsBefore takes outputs from their changes, since those in the prior
// state already hold new values. A targeted plan has no change for some.
func (p *planReader) outputsBefore(d *value.Decoder) error {
	if err := p.shownOutputs(d); err != nil {
		return err
	}
	for name, change := range p.header.OutputChanges {
		delete(p.state.Outputs, name)
		if change == nil || change.Before == nil {
			p.plan.NewOutputs = append(p.plan.NewOutputs, name)
			continue
		}
		if anyMarked(change.AfterUnknown) {
			p.plan.UnknownOutputs = append(p.plan.UnknownOutputs, name)
		}
		sensitive := anyMarked(change.BeforeSensitive) || anyMarked(change.AfterSensitive)
		p.state.Outputs[name] = Output{Value: change.Before, Sensitive: sensitive}
	}
	return nil
}
