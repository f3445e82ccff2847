package report

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

const lineWidth = 80

// terminal lays text out for an 80-column screen.
type terminal struct{}

func (terminal) paragraph(text string) string { return wrap(OneLine(text), lineWidth) }

func (terminal) table(t Table) (string, error) {
	header, rows := t.cells(OneLine)
	fitWidth(header, rows, t.textColumns())
	var out strings.Builder
	gap := tw.Padding{Left: "", Right: "", Overwrite: true}
	writer := tablewriter.NewTable(&out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders: tw.BorderNone,
			Symbols: tw.NewSymbolCustom("plain").WithRow("-").WithColumn("  ").WithCenter("  "),
		})),
		tablewriter.WithPadding(gap),
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithEastAsian(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithAlignment(t.alignment()))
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
	for _, text := range t.textColumns() {
		if text {
			alignment = append(alignment, tw.AlignLeft)
		} else {
			alignment = append(alignment, tw.AlignRight)
		}
	}
	return alignment
}

// fitWidth wraps the widest column of words, if the table would overflow the line.
func fitWidth(header []string, rows [][]string, text []bool) {
	const narrowest, gap = 24, 2
	widths := make([]int, len(header))
	for _, row := range append([][]string{header}, rows...) {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	total := -gap
	for i, width := range widths {
		total += width + gap
		if !text[i] {
			widths[i] = 0
		}
	}
	if total <= lineWidth || slices.Max(widths) <= narrowest {
		return
	}
	widest := slices.Index(widths, slices.Max(widths))
	for _, row := range rows {
		row[widest] = wrap(row[widest], max(widths[widest]-(total-lineWidth), narrowest))
	}
}

func wrap(text string, width int) string {
	var out strings.Builder
	var used int
	for word := range strings.FieldsSeq(text) {
		length := utf8.RuneCountInString(word)
		switch {
		case used == 0:
		case used+1+length > width:
			out.WriteByte('\n')
			used = 0
		default:
			out.WriteByte(' ')
			used++
		}
		out.WriteString(word)
		used += length
	}
	return out.String()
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
