package report

import (
	"regexp"
	"strings"
)

var (
	markdownEscapes = strings.NewReplacer(
		`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "`", "\\`", "[", `\[`, "]", `\]`,
		"<", "&lt;", ">", "&gt;", "&", "&amp;", "$", `\$`, "~", `\~`)
	// blockMarker finds the character that would make a paragraph a heading or a list.
	blockMarker = regexp.MustCompile(`^(\d*)([#+=-]|[.)] )`)
)

func escapeMarkdown(text string) string { return markdownEscapes.Replace(OneLine(text)) }

func markdownParagraph(text string) string {
	return blockMarker.ReplaceAllString(strings.TrimSpace(escapeMarkdown(text)), `$1\$2`)
}

// markdownTable writes GitHub's tables. Cells are not padded, so that a change to
// one row of a generated document leaves the others alone.
func markdownTable(t Table) (string, error) {
	header, rows := t.cells(func(v Value) string { return escapeMarkdown(v.String()) })
	var out strings.Builder
	for _, row := range append([][]string{header, alignment(t, "---", "--:")}, rows...) {
		out.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	return out.String(), nil
}
