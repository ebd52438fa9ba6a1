package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

func TestHelpFitsAScreen(t *testing.T) {
	pages := map[string]*strings.Builder{"": {}, settingsTopic: {}}
	writeHelp(pages[""], nil)
	writeSettings(pages[settingsTopic])
	for _, c := range commands() {
		pages[c.name] = new(strings.Builder)
		writeHelp(pages[c.name], c)
	}
	for name, page := range pages {
		lines := strings.Split(strings.TrimSpace(page.String()), "\n")
		for _, line := range lines {
			if len(line) > 80 || len(lines) > 24 && name != settingsTopic {
				t.Errorf("help %s has %d lines, among them %q", name, len(lines), line)
				break
			}
		}
	}
}

func manual(t *testing.T) string {
	t.Helper()
	pages, _ := filepath.Glob("../../docs/*.md")
	var all strings.Builder
	for _, path := range append(pages, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all.Write(text)
	}
	return all.String()
}

func TestExamplesParse(t *testing.T) {
	var examples []string
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(manual(t), -1) {
		examples = append(examples, block[1])
	}
	for _, c := range commands() {
		examples = append(examples, c.examples)
	}
	calls := regexp.MustCompile(`(?m)(?:^|[|&] |\()(?:\./)?tf-inventory ([^#|)\n]*)`).FindAllStringSubmatch(strings.Join(examples, "\n"), -1)
	if len(calls) < 20 {
		t.Fatalf("found only %d examples", len(calls))
	}
	for _, call := range calls {
		args, _ := shellquote.Split(call[1])
		if end := slices.IndexFunc(args, func(word string) bool { return word == "&&" || word == ">" }); end >= 0 {
			args = args[:end]
		}
		if err := new(arguments).parse(args); err != nil {
			t.Errorf("%s: %v", call[0], err)
		}
	}
}

func TestManualHasEveryFlag(t *testing.T) {
	text := manual(t)
	for _, c := range append(commands(), listCommand()) {
		for _, f := range c.allFlags() {
			if !strings.Contains(text, "--"+f.Flag) {
				t.Errorf("the manual does not mention --%s", f.Flag)
			}
		}
	}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	const text = "a|b <img> [x](http://y) `c` _d_ e_f *g* @team #1\nnext"
	const want = "a\\|b &lt;img&gt; \\[x\\](http:&#8203;//y) \\`c\\` \\_d\\_ e_f \\*g\\* @&#8203;team #&#8203;1 next"
	if got := markdown(text); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
