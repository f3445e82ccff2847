package report

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwarp"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

const lineWidth = 80

// terminal lays text out for an 80-column screen.
type terminal struct{}

func (terminal) paragraph(text string) string {
	lines, _ := twwarp.WrapString(OneLine(text), lineWidth)
	return strings.Join(lines, "\n")
}

func (terminal) table(t Table) (string, error) {
	header, rows := t.shown(OneLine)
	var out strings.Builder
	writer := tablewriter.NewTable(&out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders: tw.BorderNone,
			Symbols: tw.NewSymbolCustom("plain").WithRow("-").WithColumn("  ").WithCenter("  "),
		})),
		tablewriter.WithPadding(tw.PaddingNone),
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithEastAsian(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNormal),
		tablewriter.WithAlignment(t.alignment()))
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

func (t Table) alignment() (alignment tw.Alignment) {
	for i := range t.Columns {
		if t.isText(i) {
			alignment = append(alignment, tw.AlignLeft)
		} else {
			alignment = append(alignment, tw.AlignRight)
		}
	}
	return alignment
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
