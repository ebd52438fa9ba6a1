package cli

import (
	"fmt"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/diag"
	"github.com/tfinventory/tf-inventory/inventory/internal/base/lazy"
)

func (in *invocation) guardMarkdown(r guardReport) {
	// A GitHub comment holds 65,536 characters.
	const hostBytes, resourceBytes, doubtBytes = 40_000, 12_000, 10_000
	in.printf("### %s", r.summary())
	if len(r.Hosts) > 0 {
		in.printf("\n| Host | Action | Resource | Cause | Groups |\n|---|---|---|---|---|")
	}
	in.markdownLines(len(r.Hosts), hostBytes, "host", func(i int) string {
		h := r.Hosts[i]
		groups := strings.Join(h.Groups, ", ")
		return fmt.Sprintf("| %s | %s | %s | %s | %s |",
			markdown(h.Name), shownAction(h.Action, h.Allowed), markdown(h.Resource), markdown(h.Reason), markdown(groups))
	})
	if len(r.Resources) > 0 {
		in.printf("\n| Resource outside the inventory | Action | Cause |\n|---|---|---|")
	}
	in.markdownLines(len(r.Resources), resourceBytes, "resource", func(i int) string {
		resource := r.Resources[i]
		return fmt.Sprintf("| %s | %s | %s |",
			markdown(resource.Resource), shownAction(resource.Action, resource.Allowed), markdown(resource.Reason))
	})
	doubts := r.verdict.Doubts()
	if len(doubts) > 0 {
		in.printf("\n#### Doubts\n")
	}
	in.markdownLines(len(doubts), doubtBytes, "doubt", func(i int) string {
		d := doubts[i]
		return "- " + markdown(d.Error()) + ". " + markdown(d.Fix)
	})
	if r.doubted {
		in.printf("\n**%s**", blockingDoubts)
	}
	if r.verdict.Incomplete {
		in.printf("\n**%s**", incompletePlan)
	}
}

// markdownLines prints as many of n lines as fit in some bytes, and counts the rest.
func (in *invocation) markdownLines(n, maxBytes int, noun string, line func(i int) string) {
	size := 0
	for i := range n {
		text := line(i)
		size += len(text) + 1
		if size > maxBytes {
			in.printf("\n… and %s more.", diag.Count(n-i, noun))
			return
		}
		in.printf("%s", text)
	}
}

var (
	// An underscore between letters or digits is never emphasis.
	markdownSyntax = lazy.Regexp("[\\\\`*\\[\\]|~$!]|\\b_+|_+\\b")
	// A zero-width space keeps GitHub from making mentions, references and links.
	markdownHTML = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;",
		"@", "@&#8203;", "#", "#&#8203;", "://", ":&#8203;//", "www.", "www&#8203;.")
)

// markdown makes text safe inside a table's cell or a list's item.
func markdown(text string) string {
	return markdownHTML.Replace(markdownSyntax().ReplaceAllStringFunc(oneLine(text), func(symbols string) string {
		return `\` + strings.Join(strings.Split(symbols, ""), `\`)
	}))
}
