//go:build unix

package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

type inventoryText struct{ extension, body string }

// An author writes inventories at random, in the ways that people and templates do.
type author struct{ *rand.Rand }

func generatedInventories(n int) []inventoryText {
	a := author{rand.New(rand.NewPCG(14, 0))}
	var texts []inventoryText
	for len(texts) < n {
		texts = append(texts, inventoryText{".ini", a.saved(a.ini())}, inventoryText{".ini", a.saved(a.ini())},
			inventoryText{".yml", a.saved(a.yaml())}, inventoryText{".json", a.json()})
	}
	a.Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
	return texts[:n]
}

func (a author) oneOf(choices string) string {
	all := strings.Split(choices, "|")
	return all[a.IntN(len(all))]
}

// some returns up to limit of the choices, each once, in any order.
func (a author) some(limit int, choices []string) []string {
	var picked []string
	for _, i := range a.Perm(len(choices))[:min(a.IntN(limit+1), len(choices))] {
		picked = append(picked, choices[i])
	}
	return picked
}

// saved indents lines as a heredoc does, and ends them as an editor or a template might.
func (a author) saved(lines []string) string {
	indent, end := a.oneOf("||  |    "), a.oneOf("\n|\n|\r\n|\n\n|  \n")
	return a.oneOf("|\n|# rendered\n") + indent + strings.Join(lines, end+indent) + a.oneOf("|\n|\n  ")
}

var (
	// A group's children come from those after it, so there is no cycle.
	textGroups = []string{"site", "k8s-cluster", "Zone.a", "web-east", "web2", "web-west", "webAll", "db", "etcd"}
	textHosts  = strings.Split("m3|m1|m2|m10|b.example.com|a.example.com:2222|m1:2200|m2:0022|10.0.0.9|10.0.0.8:22|2001:db8::1|"+
		"[2001:db8::2]:2201|[m4]:23|café|n_:22|w[1:3]|w[08:11].lan|w[:2]|r[a:c]-[1:2]|x[0:9:4]:2022|10.0.1.[1:3]|y[y:B]|localhost", "|")
	textVars = []string{"k", "role", "n", "ansible_user"}
)

const (
	iniValues = `1|-7|+3|0|007|0x1F|0o17|1_000|1.50|1e3|.5|1.|00.5|1.2.3|10.0.0.1|True|true|FALSE|None|yes||a|a=b|a:b|é|/a/b|~/.ssh/id|` +
		`"a b"|'a b'|"1"|'"1"'|"'1'"|'a#b'|a#b|a;b|a\ b|"a\"b"|"a\nb"|"'a\nb'"|'a\b'|"$HOME"|"\$x"|80,443|80,|a,b|"1, 2"|(1,2)|(1)|()|((1,),2)|` +
		`[1,2]|[]|[a]|"['a', 'b']"|"[1, [2, None]]"|"{'a': 1, 'b': [True]}"|{}|'{"a": true}'|"-o A=b -o C='d e'"|1+2|--1|-a|1-2|` +
		`2026-01-01|12:30|1e|0b11|1__0|"1 # c"|" 1"|"'a' 'b'"|"'\x41\u00e9'"|"[1,,2]"|"{'a':}"|"(1"|"'a"|5G|1.0.|"a, 1"|"1, a"`
	yamlValues = `1|-7|+3|0|007|089|0x1F|0o17|0b11|1_000|1.50|1e3|1.0e+3|.5|1.|1.2.3|10.0.0.1|12:30|1:61|True|yes|No|on|OFF|y|n|~|null||` +
		`a|a b|a#b|a # c|"1"|'yes'|"a\nb"|'it''s'|é|[1, no, "no"]|[]|{a: 1, b: [off]}|{}|2026-01-01|!!str 1|!unsafe a|/a/b|-a|1:30.5`
	jsonValues = `1|-7|1.50|1e3|true|null|"yes"|"007"|"é\n"|[1,"a"]|{"b":1,"a":{}}|123456789012345678901234567890`
	addresses  = "10.0.0.1|192.0.2.7|h.example.com|2001:db8::7"
)

func (a author) ini() []string {
	var sections [][]string
	groups := a.some(5, textGroups)
	for _, g := range append(groups, a.some(2, []string{"all", "ungrouped"})...) {
		for range 1 + a.IntN(3)/2 {
			sections = append(sections, append([]string{"[" + g + a.oneOf("]|]|]|:hosts]|] # hosts")}, a.iniHosts()...))
		}
		vars := []string{"[" + g + ":vars]"}
		for _, name := range a.some(3, textVars) {
			vars = append(vars, name+a.oneOf("=|=| = ")+a.oneOf(iniValues)+a.oneOf("|||| # c| ; c"))
		}
		if g != "all" && a.IntN(5) == 0 {
			vars = append(vars, "ansible_group_priority="+a.oneOf("0|5|10"))
		}
		children := []string{"[" + g + ":children]"}
		for _, child := range a.some(3, groups) {
			if g == "all" || g != "ungrouped" && rank(child) > rank(g) {
				children = append(children, child+a.oneOf("|| # c"))
			}
		}
		sections = append(sections, vars, children)
	}
	lines := a.iniHosts()
	for _, i := range a.Perm(len(sections)) {
		lines = append(append(lines, sections[i]...), a.oneOf("|||; note|# [old]"))
	}
	if a.IntN(8) == 0 {
		lines = append(lines, "[solo]", "solo ansible_host=10.0.0.3 own=1", "[solo:vars]", a.oneOf("own|other")+"=2")
	}
	return append(lines, "[last]", "z1")
}

func rank(group string) int { return strings.Index(strings.Join(textGroups, " ")+" ", group+" ") }

func (a author) iniHosts() []string {
	var lines []string
	for _, line := range a.some(3, textHosts) {
		for _, name := range a.some(2, textVars) {
			line += a.oneOf(" |  |\t") + name + "=" + a.oneOf(iniValues)
		}
		if a.IntN(3) == 0 {
			line += " ansible_host=" + a.oneOf(addresses)
		}
		lines = append(lines, a.oneOf("||\t")+line+a.oneOf("||| # it's k=1"))
	}
	return lines
}

// An entry is a key, and a scalar or else more entries.
type entry struct {
	key, scalar string
	entries     []entry
}

func (a author) vars(values string) (entries []entry) {
	for _, name := range a.some(2, textVars) {
		entries = append(entries, entry{key: name, scalar: a.oneOf(values)})
	}
	return entries
}

func (a author) groups(names []string, values string, depth int) (groups []entry) {
	for _, name := range names {
		g := entry{key: name}
		for _, key := range a.some(4, []string{"hosts", "vars", "children"}) {
			part := entry{key: key}
			switch {
			case key == "vars":
				part.entries = a.vars(values)
			case key == "hosts":
				for _, host := range a.some(3, textHosts) {
					part.entries = append(part.entries, entry{key: host, entries: a.vars(values)})
				}
			case depth < 3 && name != "ungrouped":
				var below []string
				for _, child := range a.some(3, textGroups) {
					if name == "all" || rank(child) > rank(name) {
						below = append(below, child)
					}
				}
				part.entries = a.groups(below, values, depth+1)
			}
			g.entries = append(g.entries, part)
		}
		groups = append(groups, g)
	}
	return groups
}

func (a author) layout(values string) []entry {
	top := a.groups(a.some(4, append([]string{"all", "ungrouped"}, textGroups[:6]...)), values, 0)
	return append(top, entry{key: "last", entries: []entry{{key: "hosts", entries: []entry{{key: "z1"}}}}})
}

func (a author) yaml() []string {
	var lines []string
	var write func(indent string, entries []entry)
	write = func(indent string, entries []entry) {
		for _, e := range entries {
			key := e.key
			if key[0] == '[' || a.IntN(4) == 0 {
				key = `"` + key + `"`
			}
			lines = append(lines, indent+key+": "+e.scalar)
			write(indent+"  ", e.entries)
		}
	}
	write("", a.layout(yamlValues))
	if a.IntN(3) == 0 {
		lines = append(lines,
			"one: {hosts: &one {p3: &common {k: on, n: 010}, p1: }}", "two: {hosts: &two {p2: {<<: *common, n: 2}, p3: {k: two}}}",
			"merged:", "  hosts:", "    p0: *common", "    <<: "+a.oneOf("*one|[*one, *two]|[*two, *one]"), "    p1: {k: own}",
			"single: {hosts: p9, children: one}")
	}
	return lines
}

func (a author) json() string {
	var write func(entries []entry) string
	write = func(entries []entry) string {
		var members []string
		for _, e := range entries {
			body := e.scalar
			if body == "" {
				body = write(e.entries)
			}
			members = append(members, fmt.Sprintf("%q:%s", e.key, body))
		}
		return "{" + strings.Join(members, a.oneOf(",|, |,\n\t")) + "}"
	}
	return write(a.layout(jsonValues))
}
