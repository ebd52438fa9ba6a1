package expr

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

// A fleet is a scope whose outputs have an entry for each of n hosts.
type fleet struct {
	Scope
	host int
}

func hostName(i int) string { return fmt.Sprint("h", i) }
func zoneName(i int) string { return fmt.Sprint("z", i%2) }

func newFleet(n int) *fleet {
	zones, passwords, records := map[string]any{}, map[string]any{}, map[string]any{}
	members, nested := map[string]any{}, map[string]any{"z0": map[string]any{}, "z1": map[string]any{}}
	var names, dbs, holes, ports, vms, keys []any
	for i := range n {
		name, zone := hostName(i), zoneName(i)
		record := map[string]any{"name": name, "zone": zone, "port": json.Number(fmt.Sprint(i))}
		zones[name], passwords[name], records[name] = zone, "hunter2-"+name, record
		others, _ := members[zone].([]any)
		members[zone] = append(others, name)
		nested[zone].(map[string]any)[name] = zone
		names, vms, keys = append(names, name), append(vms, record), append(keys, "hunter2-"+name)
		ports = append(ports, record["port"])
		if i%3 == 0 {
			holes = append(holes, nil)
		} else {
			holes, dbs = append(holes, name), append(dbs, name)
		}
	}
	outputs := map[string]any{
		"zones": zones, "records": records, "members": members, "nested": nested,
		"names": names, "dbs": dbs, "holes": holes, "ports": ports, "vms": vms,
		"passwords": value.Hide(passwords), "keys": value.Hide(keys), "hidden": value.Hide(members),
	}
	f := new(fleet)
	f.Constant = "outputs"
	f.Variable = func(name string) any {
		return map[string]any{
			"outputs": outputs, "name": hostName(f.host), "zone": zoneName(f.host), "key": json.Number(fmt.Sprint(f.host)),
			"secret": value.HideIf(f.host%2 == 0, hostName(f.host/2)),
		}[name]
	}
	return f
}

func compile(t *testing.T, text string) *Expr {
	t.Helper()
	e, err := Compile(text, "test", []string{"outputs", "name", "zone", "key", "secret"})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return e
}

// intoOutputs are the ways to look into an output that cost one pass over it in all.
var intoOutputs = []string{
	`outputs.zones[name]`,
	`outputs["records"][name].port`,
	`outputs[zone == "z0" ? "zones" : "records"][name]`,
	`[try(outputs.zones["x${name}"], "none"), can(outputs.zones[name]), can(outputs.members[zone])]`,
	`[lookup(outputs.zones, name, "x"), lookup(outputs.zones, zone, null), lookup(tomap(outputs.zones), zone, 1)]`,
	`lookup(lookup(outputs.nested, zone, {}), name, "x")`,
	`lookup(outputs.zones, name, outputs.zones)`,
	`lookup(merge(outputs.nested.z0, outputs.nested.z1), name)`,
	`lookup(zipmap(outputs.names, outputs.ports), name)`,
	`[contains(outputs.dbs, name), contains(outputs.ports, key), contains(outputs.holes, null)]`,
	`contains(outputs.vms, {name = name, zone = zone, port = key})`,
	`contains(outputs.members[outputs.zones[name]], name)`,
	`contains(try(outputs.members[zone], []), name)`,
	`contains(keys(outputs.nested[zone]), name)`,
	`[contains(toset(outputs.dbs), name), contains(distinct(sort(compact(outputs.holes))), name)]`,
	`contains(flatten([outputs.dbs, values(outputs.members)]), name)`,
	`contains(split(",", join(",", outputs.dbs)), name)`,
	`contains(zone == "z0" ? outputs.dbs : [], name)`,
	`contains(outputs.vms[*].name, name)`,
	`[try(index(outputs.dbs, name), -1), element(outputs.names, key + 1), outputs.names[key]]`,
	`[length(outputs.names), length(outputs.members[zone]), length(keys(outputs.zones))]`,
	`outputs.dbs != []`,
	`[outputs.passwords[name], lookup(outputs.passwords, name), contains(outputs.keys, name)]`,
	`[contains(outputs.hidden[zone], name), contains(nonsensitive(outputs.hidden)[zone], secret)]`,
	`contains([for vm in outputs.vms : vm.name if vm.port > 3], name)`,
	`contains([for vm in outputs.vms : vm.name if vm.zone != zone], name)`,
	`lookup({for vm in outputs.vms : vm.name => vm.zone}, name)`,
	`[for group in keys(outputs.members) : group if contains(outputs.members[group], name)]`,
	`try(outputs.zones, {})[name]`,
	`length("%{for db in outputs.dbs}${db} %{endfor}")`,
}

// Allocations stand for work: cty allocates for each element that it goes over.
func TestLookingIntoAnOutputIsLinear(t *testing.T) {
	work := func(e *Expr, hosts int) float64 {
		f := newFleet(hosts)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for f.host = range hosts {
			if _, err := e.Eval(&f.Scope); err != nil {
				t.Fatalf("%s: %v", e.Text, err)
			}
		}
		runtime.ReadMemStats(&after)
		return float64(after.Mallocs - before.Mallocs)
	}
	for _, text := range intoOutputs {
		e := compile(t, text)
		if ratio := work(e, 500) / work(e, 100); ratio > 7 {
			t.Errorf("%s: five times the hosts take %.0f times the work", text, ratio)
		}
	}
}

// grammar makes expressions: each capital letter stands for one of its choices.
// L is a list, M a map and S a single value, at least most of the time.
var grammar = map[string][]string{
	"S": {
		`name`, `zone`, `key`, `secret`, `null`, `"h1"`, `2`, `M[S]`, `L[S]`, `M.h1`, `lookup(M, S, S)`, `element(L, S)`,
		`contains(L, S)`, `index(L, S)`, `length(L)`, `try(S, S)`, `can(L)`, `(S == S)`, `(L == L)`, `"x${S}"`,
		`join(",", L)`, `contains([L, S]...)`, `sensitive(S)`, `!contains(L, S)`,
	},
	"L": {
		`outputs.names`, `outputs.dbs`, `outputs.holes`, `outputs.ports`, `outputs.vms`, `outputs.keys`, `[]`,
		`outputs.members[zone]`, `outputs.hidden[zone]`, `[S, S]`, `keys(M)`, `values(M)`, `toset(L)`, `tolist(L)`,
		`sort(L)`, `compact(L)`, `distinct(L)`, `concat(L, L)`, `coalesce(L, L)`, `try(M[S], L)`, `(key % 2 == 0 ? L : L)`,
		`L[*].name`, `lookup(M, S, L)`, `nonsensitive(L)`, `sensitive(L)`, `[for x in L : [x, name]]`,
		`[for x in L : x if x == S]`, `[for i, x in L : i if S == x]`, `[for x in L : x.port if x.zone == zone]`,
		`[for k, v in M : k if contains(v, S)]`, `[for k, v in M : [for k, w in [1] : length(v)]]`,
		`[for name in L : name if name != zone]`, `[for outputs in [M] : outputs[S]]`,
		`[for outputs in [M, M] : lookup(outputs, S, S)]`,
	},
	"M": {
		`outputs.zones`, `outputs.records`, `outputs.members`, `outputs.passwords`, `outputs.hidden`, `{}`,
		`outputs.nested[zone]`, `{(S) = L, z0 = L}`, `tomap(M)`, `merge(M, M)`, `(zone == "z0" ? M : M)`,
		`{for k, v in M : k => v if v == S}`, `{for k, v in M : k => v if k == S}`,
	},
}

func generate(random *rand.Rand, symbol string, depth int) string {
	const simpleChoices = 6
	choices := grammar[symbol]
	if depth == 0 {
		choices = choices[:simpleChoices]
	}
	return symbols.ReplaceAllStringFunc(choices[random.IntN(len(choices))], func(inner string) string {
		return generate(random, inner, depth-1)
	})
}

var symbols = regexp.MustCompile(`[SLM]`)

// libraryFunctions keep nothing from one call to the next, and are the libraries' own where those have one.
func libraryFunctions() map[string]function.Function {
	all := maps.Clone(commonFunctions())
	for name, impl := range map[string]func([]*argument) (cty.Value, error){
		"contains": contains, "index": index, "length": length, "lookup": lookup,
	} {
		all[name] = dynamic(-1, func(values []cty.Value) (cty.Value, error) {
			var args []*argument
			for _, v := range values {
				if !v.IsWhollyKnown() {
					return cty.DynamicVal, nil
				}
				args = append(args, &argument{Value: v})
			}
			return impl(args)
		})
	}
	maps.Copy(all, map[string]function.Function{
		"compact": stdlib.CompactFunc, "distinct": stdlib.DistinctFunc, "element": stdlib.ElementFunc, "join": stdlib.JoinFunc,
		"can": tryfunc.CanFunc, "sort": stdlib.SortFunc, "try": tryfunc.TryFunc, "zipmap": stdlib.ZipmapFunc,
		"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
		"tomap":  stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
		"toset":  stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
	})
	return all
}

// Each host gets the value and the marks that HCL alone would give it.
func TestWhatIsKeptChangesNoResult(t *testing.T) {
	plain := libraryFunctions()
	texts := append([]string{}, intoOutputs...)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 300 {
		texts = append(texts, generate(random, []string{"S", "L", "M"}[i%3], 2+i%2))
	}
	f := newFleet(66)
	var failures int
	for _, text := range texts {
		e := compile(t, text)
		syntax, _ := parse(text)
		for _, f.host = range []int{0, 1, 2, 3, 0} {
			p := f.program(e)
			p.start(&f.Scope)
			got, problems := p.argument(e.syntax, p.ctx)
			want, wantProblems := syntax.Value(&hcl.EvalContext{Variables: p.ctx.Variables, Functions: plain})
			switch {
			case problems.HasErrors() != wantProblems.HasErrors():
				t.Errorf("%s for host %d: got %.200v, want %.200v", text, f.host, problems, wantProblems)
			case problems.HasErrors():
				failures++
			case !got.RawEquals(want):
				t.Errorf("%s for host %d: got %.200s, want %.200s", text, f.host, got.GoString(), want.GoString())
			}
			if v, err := e.Eval(&f.Scope); strings.Contains(fmt.Sprint(v, err), "hunter2") && !strings.Contains(text, "nonsensitive") {
				t.Errorf("%s shows a secret: %.200v, %v", text, v, err)
			}
		}
	}
	if runs := 5 * len(texts); failures > runs*2/3 {
		t.Errorf("%d of %d runs only compared failures", failures, runs)
	}
}

func TestTheLimitOnLoopsAllowsForTheOutputs(t *testing.T) {
	f := newFleet(maxSteps / 4)
	if v, err := compile(t, `length([for vm in outputs.vms : 1])`).Eval(&f.Scope); err != nil {
		t.Errorf("one pass gives %v, %v", v, err)
	}
	f = newFleet(600)
	e := compile(t, `try(length([for a in outputs.names : [for b in outputs.names : 1]]), 0)`)
	for f.host = range 2 {
		if v, err := e.Eval(&f.Scope); err == nil || !strings.Contains(err.Error(), "loops take more than") {
			t.Errorf("a pass for each item gives host %d %v, %v", f.host, v, err)
		}
	}
}

func TestWhatDiffersForEachHostIsNotAllKept(t *testing.T) {
	const hosts = 100
	f, e := newFleet(hosts), compile(t, `contains(concat(outputs.names, [name]), name)`)
	p := f.program(e)
	p.maxSteps = 10 * hosts
	for f.host = range hosts {
		if v, err := e.Eval(&f.Scope); v != true {
			t.Fatalf("host %d gets %v, %v", f.host, v, err)
		}
	}
	if n := len(p.kept); n == 0 || n > 10 {
		t.Errorf("%d lists of 100 items are kept, with room for 1,000 items", n)
	}
}

func TestNestedTriesDoNotDoubleTheWork(t *testing.T) {
	work := func(depth int) float64 {
		e := compile(t, strings.Repeat("try(", depth)+"name"+strings.Repeat(")", depth))
		f := newFleet(1)
		return testing.AllocsPerRun(1, func() { _, _ = e.Eval(&f.Scope) })
	}
	if ratio := work(12) / work(6); ratio > 4 {
		t.Errorf("twice the depth takes %.0f times the work", ratio)
	}
}
