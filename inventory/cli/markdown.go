package cli

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tfinventory/tf-inventory/inventory/internal/diag"
)

func (in *invocation) guardMarkdown(summary string, hosts []guardedHost, incomplete bool) {
	const maxBytes = 60_000 // a GitHub comment holds 65,536 characters
	in.printf("### %s", summary)
	if len(hosts) > 0 {
		in.printf("\n| Host | Action | Resource | Cause | Groups |\n|---|---|---|---|---|")
	}
	size := 0
	for i, h := range hosts {
		row := fmt.Sprintf("| %s | %s | %s | %s | %s |",
			markdown(h.Name), h.shownAction(), markdown(h.Resource), markdown(h.Reason), markdown(strings.Join(h.Groups, ", ")))
		size += len(row)
		if size > maxBytes {
			in.printf("\n… and %s more.", diag.Count(len(hosts)-i, "host"))
			break
		}
		in.printf("%s", row)
	}
	if incomplete {
		in.printf("\n**%s**", incompletePlan)
	}
}

var (
	// An underscore between letters or digits is never emphasis.
	markdownSyntax = regexp.MustCompile("[\\\\`*\\[\\]|~$!]|\\b_+|_+\\b")
	// A zero-width space keeps GitHub from making mentions, references and links.
	markdownHTML = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@&#8203;", "#", "#&#8203;", "://", ":&#8203;//", "www.", "www&#8203;.")
)

// markdown makes text safe inside a table's cell.
func markdown(text string) string {
	return markdownHTML.Replace(markdownSyntax.ReplaceAllStringFunc(oneLine(text), func(symbols string) string {
		return `\` + strings.Join(strings.Split(symbols, ""), `\`)
	}))
}
