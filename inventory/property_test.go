package inventory_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfinventory/tf-inventory/inventory"
	"github.com/tfinventory/tf-inventory/inventory/internal/ansible/script"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

func TestMain(m *testing.M) {
	// A fixed seed, unless the command line gives another.
	for name, text := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, text); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// request returns that of a config which reads standard input.
func request(t *testing.T, config string) inventory.Request {
	t.Helper()
	r, err := inventory.NewRequest("c.yml", []byte(config))
	if err != nil {
		t.Fatal(err)
	}
	r.Sources = []source.Spec{{Location: "-"}}
	return r
}

func traced(r inventory.Request) inventory.Request {
	r.Trace = true
	return r
}

func list(t *testing.T, r inventory.Request, input []byte) ([]byte, error) {
	t.Helper()
	r.Stdin = bytes.NewReader(input)
	inv, err := inventory.Examine(t.Context(), r)
	if err != nil {
		if strings.Contains(err.Error(), "internal error") {
			t.Fatal(err)
		}
		return nil, err
	}
	var out bytes.Buffer
	if err := script.List(&out, inv); err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), nil
}

var (
	validGroup = regexp.MustCompile(`^[\pL\pN_][\pL\pN\pM_.+@-]*$`)
	jinja      = regexp.MustCompile(`\{[{%#]|^#jinja2:`)
)

type printedGroup struct {
	Hosts    *[]string
	Children []string
	Vars     map[string]any
	Hostvars map[string]map[string]any
}

// validate says why Ansible would not take a printed inventory at face value.
func validate(printed []byte) error {
	var groups map[string]printedGroup
	decoder := json.NewDecoder(bytes.NewReader(printed))
	decoder.UseNumber()
	if err := decoder.Decode(&groups); err != nil {
		return err
	}
	hostvars, all := groups["_meta"].Hostvars, groups["all"].Hosts
	delete(groups, "_meta")
	if all == nil || len(*all) != len(hostvars) || len(slices.Compact(slices.Sorted(slices.Values(*all)))) != len(hostvars) {
		return errors.New("all.hosts is not the keys of hostvars")
	}
	var errs []error
	for name, vars := range hostvars {
		address, _ := vars["ansible_host"].(string)
		g, isGroup := groups[name]
		clash := isGroup && (len(g.Children) > 0 || !slices.Equal(*g.Hosts, []string{name}))
		if clash || name == "" || name[0] == '-' || strings.ContainsAny(name, " ,\n") || jinja.MatchString(name) || strings.HasPrefix(address, "-") {
			errs = append(errs, fmt.Errorf("bad host %q at %q", name, address))
		}
		errs = append(errs, inert(vars))
	}
	var descend func(name string, depth int) error
	descend = func(name string, depth int) error {
		for _, child := range groups[name].Children {
			if _, known := groups[child]; !known || child == "all" || depth > len(groups) {
				return fmt.Errorf("bad child %q of %q", child, name)
			}
			if err := descend(child, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	for name, g := range groups {
		if !validGroup.MatchString(name) || g.Hosts == nil || slices.ContainsFunc(*g.Hosts, func(h string) bool { return hostvars[h] == nil }) {
			errs = append(errs, fmt.Errorf("bad group %q", name))
		}
		errs = append(errs, inert(g.Vars), descend(name, 0))
	}
	return errors.Join(errs...)
}

// inert checks that Jinja is wrapped, that nothing else is, and that no key is special.
func inert(v any) error {
	var errs []error
	switch v := v.(type) {
	case string:
		if jinja.MatchString(v) {
			return fmt.Errorf("bare template %q", v)
		}
	case []any:
		for _, item := range v {
			errs = append(errs, inert(item))
		}
	case map[string]any:
		if text, _ := v["__ansible_unsafe"].(string); len(v) == 1 && jinja.MatchString(text) {
			return nil
		}
		for key, field := range v {
			if errs = append(errs, inert(field)); jinja.MatchString(key) || strings.HasPrefix(key, "__ansible_") {
				return fmt.Errorf("active key %q", key)
			}
		}
	}
	return errors.Join(errs...)
}

type object = map[string]any

// Few words, so that names, groups and addresses collide often.
var (
	identifier = rapid.SampledFrom([]string{"web", "db", "web_0", "web_group", "all", "ungrouped", "_meta", "a-b", "a_b", "localhost"})
	word       = rapid.OneOf(identifier, rapid.SampledFrom([]string{"", "1st", "-oX", "{{ x }}", "{%a", "#jinja2:x", "two words", "a,b", "日本", "__ansible_vault", "a.b"}))
	ip         = rapid.Map(rapid.IntRange(1, 12), func(n int) string { return fmt.Sprint("10.0.0.", n) })
)

func resources(t *rapid.T) []object {
	block := rapid.Custom(func(t *rapid.T) object {
		var instances []object
		for _, key := range rapid.SliceOfNDistinct(word, 0, 3, rapid.ID).Draw(t, "keys") {
			instances = append(instances, object{"index_key": key, "attributes": object{
				"id": key, "private_ip": ip.Draw(t, "ip"), "instance": word.Draw(t, "attached"), "public_ip": "203." + ip.Draw(t, "public")[3:],
				"tags": rapid.MapOfN(rapid.OneOf(rapid.Just("Name"), word), word, 0, 3).Draw(t, "tags"),
				"name": identifier.Draw(t, "declared"), "groups": rapid.SliceOfN(word, 0, 2).Draw(t, "groups"),
				"children": rapid.SliceOfN(identifier, 0, 1).Draw(t, "children"), "variables": object{"v": word.Draw(t, "value")},
			}})
		}
		return object{
			"module": rapid.SampledFrom([]string{"", "module.web", `module.a["b c"].module.db[10]`}).Draw(t, "module"),
			"type":   rapid.SampledFrom([]string{"aws_instance", "aws_instance", "aws_instance", "aws_eip", "ansible_host", "ansible_group"}).Draw(t, "type"),
			"mode":   "managed", "name": identifier.Draw(t, "name"), "instances": instances,
		}
	})
	return rapid.SliceOfNDistinct(block, 1, 5, func(b object) string { return fmt.Sprint(b["module"], b["type"], b["name"]) }).Draw(t, "resources")
}

func TestAnyInventoryIsValidAndIndependentOfOrder(t *testing.T) {
	built := 0
	rapid.Check(t, func(rt *rapid.T) {
		blocks := resources(rt)
		outputs := object{"web_ips": object{"value": rapid.MapOfN(identifier, ip, 0, 2).Draw(rt, "output")}}
		first, _ := json.Marshal(object{"version": 4, "outputs": outputs, "resources": blocks})
		for _, b := range blocks {
			slices.Reverse(b["instances"].([]object))
		}
		second, _ := json.Marshal(object{"version": 4, "outputs": outputs, "resources": rapid.Permutation(blocks).Draw(rt, "order")})

		printed, err := list(t, request(t, ""), first)
		again, errAgain := list(t, traced(request(t, "")), second)
		if !bytes.Equal(printed, again) || fmt.Sprint(err) != fmt.Sprint(errAgain) {
			rt.Fatalf("the order changes the result:\n%s%v\n%s%v", printed, err, again, errAgain)
		}
		if err == nil {
			if built++; validate(printed) != nil {
				rt.Fatalf("%v\n%s", validate(printed), printed)
			}
		}
	})
	if built < 100 {
		t.Errorf("only %d of the states gave an inventory", built)
	}
}
