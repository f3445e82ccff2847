package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwarp"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

const lineWidth = 80 // of a terminal

// writeForPeople writes paragraphs and tables with blank lines between them, for a terminal or as Markdown.
func (r Report) writeForPeople(w io.Writer, paragraph func(string) string, table func(Table) (string, error)) error {
	var blocks []string
	say := func(text string) {
		if text != "" {
			blocks = append(blocks, paragraph(text))
		}
	}
	say(r.Heading)
	say(r.Aside)
	for _, t := range r.view() {
		say(t.Title)
		text, err := table(t)
		if err != nil {
			return err
		}
		blocks = append(blocks, strings.TrimRight(text, "\n"))
	}
	for _, note := range r.Notes {
		say(note)
	}
	_, err := fmt.Fprintln(w, strings.Join(blocks, "\n\n"))
	return err
}

func terminalParagraph(text string) string {
	lines, _ := twwarp.WrapString(OneLine(text), lineWidth)
	return strings.Join(lines, "\n")
}

func terminalTable(t Table) (string, error) {
	header, rows := t.cells(func(v Value) string { return OneLine(v.String()) })
	var out strings.Builder
	writer := tablewriter.NewTable(&out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders: tw.BorderNone,
			Symbols: tw.NewSymbolCustom("plain").WithRow("-").WithColumn("  ").WithCenter("  "),
		})),
		tablewriter.WithPadding(tw.PaddingNone),
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithEastAsian(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNormal),
		tablewriter.WithAlignment(alignment(t, tw.AlignLeft, tw.AlignRight)))
	widths := t.narrowed(header, rows)
	writer.Configure(func(c *tablewriter.Config) { c.Row.ColMaxWidths.PerColumn = widths })
	writer.Header(header)
	if err := cmp.Or(writer.Bulk(rows), writer.Render()); err != nil {
		return "", err
	}
	lines := strings.Split(out.String(), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n"), nil
}

// narrowed limits the widest column of words to the room that the others leave.
// The library's own limit on a table would share the line equally among its columns.
func (t Table) narrowed(header []string, rows [][]string) map[int]int {
	const narrowest, gap = 24, 2
	room, widest, most := lineWidth+gap, 0, 0
	for i := range header {
		width := utf8.RuneCountInString(header[i])
		for _, row := range rows {
			width = max(width, utf8.RuneCountInString(row[i]))
		}
		room -= width + gap
		if t.isText(i) && width > most {
			widest, most = i, width
		}
	}
	return map[int]int{widest: max(most+room, narrowest)}
}

// OneLine replaces line breaks and other control characters with spaces, so
// that a user's text cannot break a layout or drive the terminal.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
