//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const expressions = `abs(-1.5)
[alltrue([]), alltrue(["true", true]), alltrue([true, null]), anytrue([]), anytrue([false, "true"])]
base64decode(base64encode("é"))
base64decode("/w==")
[basename("/a/b.c"), basename("a/")]
[can({}.a), can(1)]
[ceil(1.2), floor(-1.2), max(1, 3), min(1, "0")]
chomp("a\r\n\n")
[cidrhost("10.0.1.7/24", 5), cidrhost("10.0.0.0/16", -2), cidrhost("2001:db8::/64", 258)]
cidrhost("10.0.0.0/30", 4)
cidrnetmask("10.0.0.0/20")
[coalesce("", null, "a"), coalesce(null, 0), coalesce(1, "a")]
coalesce("", null)
[coalescelist([], ["a"]), compact(["a", "", null]), concat([1], ["a"])]
[contains(["a"], "a"), contains([1], "1"), contains([], "a")]
[contains([null], "a"), contains([[null]], [null]), contains([0], -0), contains(toset([{a = 1}]), {a = 1})]
contains(null, "a")
contains({a = 1}, 1)
[distinct(["a", "b", "a"]), element(["a", "b"], 3), flatten([[1], [[2]]])]
[distinct([1, "1", null, null]), distinct([[1], [1], [2]]), distinct([])]
[element(["a", "b"], -1), element(tolist(["a", "b"]), "1")]
element(["a"], 0.5)
element(["a"], null)
element([], 0)
element(toset(["a"]), 0)
[endswith("ab", "b"), startswith("ab", "b"), strcontains("ab", "")]
[format("%03d-%s-%v-%.1f", 7, "a", true, 1.25), formatlist("%s!", ["a", "b"])]
index(["a", "b"], "b")
index(["a"], "c")
join("-", ["a", 1], ["b"])
jsonencode(jsondecode("{\"a\": [1.0, null, \"<\"]}"))
[keys({b = 1, a = 2}), values({b = 1, a = "x"}), zipmap(["a"], [1])]
[length("añ😀"), length([1, 2]), length({a = 1})]
length(null)
[lookup({a = 1}, "a", 2), lookup({a = 1}, "b", null), lookup(tomap({a = "x"}), "a"), lookup({}, 1, "d")]
lookup({a = 1}, "b")
[lookup({a = "x"}, "b", 1), lookup({a = null}, "a", 1), lookup(tomap({}), "b", 1)]
[lookup(tomap({a = "x"}), "b", 1), lookup(tomap({a = 1}), "b", "2"), lookup(tomap({a = ["x"]}), "b", [1])]
lookup(tomap({a = "x"}), "b", null)
lookup(tomap({a = 1}), "a", "x")
lookup(tomap({a = "x"}), "b", [])
lookup(null, "a", 1)
lookup({a = 1}, null, 1)
[lower("ÄB"), upper("äb"), title("a b")]
merge({a = 1}, null, {a = "x", b = 2})
nonsensitive(sensitive("a"))
[one([]), one(["a"])]
one([1, 2])
parseint("ff", 16)
[regex("[a-z]+", "1ab"), regex("(a)(b)", "ab"), regex("(?P<n>\\d)", "a1"), regexall("\\d", "1 2")]
regex("x", "a")
[replace("a.b", ".", "-"), replace("web12", "/(\\d)(\\d)/", "$2$1"), replace("a/b", "/", "-")]
[reverse([1, 2]), slice([1, 2, 3], 1, 2), sort(["b", "10", "9"])]
[split(",", "a,,b"), split(",", ""), substr("héllo", 1, -1)]
[tobool("true"), tolist([1, "a"]), tonumber("1.50"), tonumber(null), toset(["b", "a", "b"]), tostring(1)]
tonumber("x")
[trim("-a-", "-"), trimprefix("ab", "a"), trimspace(" a\n"), trimsuffix("ab", "b")]
try(tonumber("x"), {}.a, 22)
[for k, v in {a = 1, b = 2} : "${k}=${v}" if v > 1]
123456789012345678901234567890 + 1`

func TestFunctionsAgreeWithTerraform(t *testing.T) {
	need(t, "terraform", "tofu")
	// cidrcontains is OpenTofu's alone.
	for program, lines := range map[string]string{
		"terraform": expressions,
		"tofu":      `[cidrcontains("10.0.0.0/8", "10.1.2.3"), cidrcontains("10.0.0.0/16", "10.0.0.0/8"), cidrcontains("10.0.0.0/8", "11.0.0.1")]`,
	} {
		s := newSandbox(t, systemPath())
		// In one call: each gives its value, or "error".
		texts := strings.Split(lines, "\n")
		compose := object{}
		for i, text := range texts {
			texts[i] = fmt.Sprintf(`try(jsonencode(%s), "error")`, text)
			compose[fmt.Sprint("v", i)] = texts[i]
		}
		s.write("c.yml", encode(object{"compose": compose}))
		ours, _ := decode(s.run(`TF_INVENTORY_JSON={"h": "192.0.2.1"}`, "tf-inventory", "c.yml", "--host", "h"))

		theirs, _ := decode(s.console(program, texts))
		for i, want := range theirs.([]any) {
			if diff := cmp.Diff(want, ours.(object)[fmt.Sprint("v", i)]); diff != "" {
				t.Errorf("%s (-%s +ours):\n%s", texts[i], program, diff)
			}
		}
	}
}

// Terraform 1.15 and OpenTofu 1.11 refuse to look for a null, which their successors
// do by comparing it with each item. So that is what the console is asked.
func TestContainsFindsANull(t *testing.T) {
	need(t, "terraform")
	var calls, comparisons []string
	for _, list := range []string{`[]`, `["a"]`, `["a", null]`, `tolist(["a", null])`, `toset(["a"])`} {
		for _, null := range []string{`null`, `tostring(null)`, `lookup({}, "Env", null)`} {
			calls = append(calls, fmt.Sprintf("contains(%s, %s)", list, null))
			comparisons = append(comparisons, fmt.Sprintf("anytrue([for item in %s : item == %s])", list, null))
		}
	}
	s := newSandbox(t, systemPath())
	s.write("c.yml", encode(object{"compose": object{"v": "jsonencode([" + strings.Join(calls, ", ") + "])"}}))
	ours, _ := decode(s.run(`TF_INVENTORY_JSON={"h": "192.0.2.1"}`, "tf-inventory", "c.yml", "--host", "h"))
	if diff := cmp.Diff(s.console("terraform", comparisons), ours.(object)["v"]); diff != "" {
		t.Errorf("(-terraform +ours):\n%s", diff)
	}
}

// console returns the values of expressions, as the text of a JSON list.
func (s *sandbox) console(program string, texts []string) string {
	s.Helper()
	console := s.command(program, "console")
	console.Stdin = strings.NewReader("jsonencode([" + strings.Join(texts, ", ") + "])\n")
	r := outcome(console)
	quoted, err := decode(r.stdout)
	if err != nil {
		s.Fatal(err, r.stderr)
	}
	return quoted.(string)
}

func TestEveryFunctionIsCompared(t *testing.T) {
	reference, err := os.ReadFile(filepath.Join(repository, "docs/reference.md"))
	if err != nil {
		t.Fatal(err)
	}
	names := regexp.MustCompile("(?s)Functions: (.*?)\\.\n").FindSubmatch(reference)[1]
	for name := range strings.SplitSeq(strings.ReplaceAll(string(names), "`", ""), ", ") {
		if !regexp.MustCompile(`\b`+name+`\(`).MatchString(expressions) && name != "cidrcontains" {
			t.Errorf("%s is not compared with Terraform's", name)
		}
	}
}
