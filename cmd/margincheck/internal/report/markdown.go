package report

import (
	"regexp"
	"strings"
)

// markdown writes GitHub's tables. Cells are not padded, so that a change to
// one row of a generated document leaves the others alone.
type markdown struct{}

var (
	markdownEscapes = strings.NewReplacer(
		`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "`", "\\`", "[", `\[`, "]", `\]`,
		"<", "&lt;", ">", "&gt;", "&", "&amp;", "$", `\$`, "~", `\~`)
	// blockMarker finds the character that would make a paragraph a heading or a list.
	blockMarker = regexp.MustCompile(`^(\d*)([#+=-]|[.)] )`)
)

func escapeMarkdown(text string) string { return markdownEscapes.Replace(OneLine(text)) }

func (markdown) paragraph(text string) string {
	return blockMarker.ReplaceAllString(strings.TrimSpace(escapeMarkdown(text)), `$1\$2`)
}

func (markdown) table(t Table) (string, error) {
	header, rows := t.shown(escapeMarkdown)
	rule := make([]string, len(header))
	for i := range rule {
		rule[i] = "--:"
		if t.isText(i) {
			rule[i] = "---"
		}
	}
	var out strings.Builder
	for _, row := range append([][]string{header, rule}, rows...) {
		out.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	return out.String(), nil
}
