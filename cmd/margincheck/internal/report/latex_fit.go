package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
)

// The page of the class article at 10 points, which a table must fit.
const (
	pageWidth   = 345.0 // points
	columnWidth = 229.0 // under the option twocolumn
	pageLines   = 36
)

// ragged starts a cell that may take several lines.
const ragged = `\rightskip0pt plus1fil `

// latexSize is a size of type, with its letters' width against that at 10 points.
type latexSize struct {
	command       string
	scale, colsep float64
}

var latexSizes = []latexSize{{"", 1, 6}, {`\small`, 0.93, 4}, {`\footnotesize`, 0.86, 3}}

// latexColumn is a column's natural width, and the least to which it can be wrapped, at 10 points.
type latexColumn struct {
	index        int
	text         bool
	width, least float64
}

func (t Table) latexColumns() (columns []latexColumn) {
	const narrowest = 105
	for i := range t.Columns {
		c := latexColumn{index: i, text: t.isText(i)}
		for _, row := range t.Rows {
			c.width = max(c.width, cellWidth(row[i]))
		}
		c.least = c.width
		if c.text {
			c.least = min(c.width, narrowest)
		}
		above, below := splitHeader(t.Columns[i])
		c.width = max(c.width, textWidth(t.Columns[i]))
		c.least = max(c.least, textWidth(above), textWidth(below))
		columns = append(columns, c)
	}
	return columns
}

// splitHeader breaks a column's name at its last gap or hyphen, if it has one.
func splitHeader(name string) (above, below string) {
	at := strings.LastIndexAny(name, " _-") + 1
	return name[:at], name[at:]
}

func cellWidth(v Value) float64 {
	const powerOfTen = 10 // what ×10 and a smaller exponent add to an e
	width := textWidth(v.String())
	if !v.text {
		width += powerOfTen * float64(strings.Count(v.String(), "e"))
	}
	return width
}

// spare returns the room that columns leave on a line, at 10 points, unwrapped and at their narrowest.
func (s latexSize) spare(columns []latexColumn) (unwrapped, wrapped float64) {
	unwrapped = (pageWidth - 2*s.colsep*float64(len(columns)-1)) / s.scale
	wrapped = unwrapped
	for _, c := range columns {
		unwrapped, wrapped = unwrapped-c.width, wrapped-c.least
	}
	return unwrapped, wrapped
}

// parts cuts a table into parts that fit a page. Parts side by side repeat the first column.
func (t Table) parts() (parts []latexFloat) {
	smallest := latexSizes[len(latexSizes)-1]
	all := t.latexColumns()
	if len(all) == 0 {
		return nil
	}
	for rest := all[1:]; len(parts) == 0 || len(rest) > 0; {
		columns := all[:1:1]
		for len(rest) > 0 {
			if _, spare := smallest.spare(append(columns, rest[0])); spare < 0 && len(columns) > 1 {
				break
			}
			columns, rest = append(columns, rest[0]), rest[1:]
		}
		parts = append(parts, t.pages(columns)...)
	}
	return parts
}

// pages sets some columns in the largest type that needs no wrapping, or else wraps them in the smallest.
func (t Table) pages(columns []latexColumn) (parts []latexFloat) {
	var size latexSize
	var unwrapped, wrapped float64
	for _, size = range latexSizes {
		unwrapped, wrapped = size.spare(columns)
		if unwrapped >= 0 {
			break
		}
	}
	layout := slices.Repeat([]string{"r"}, len(columns))
	header, widths := make([]string, len(columns)), make([]float64, len(columns))
	for k, c := range columns {
		header[k], widths[k] = latexHeader(t.Columns[c.index]), c.width
		wraps := unwrapped < 0 && c.least < c.width
		switch {
		case wraps && c.text: // The columns of text share the spare room, each by how much it lacks.
			widths[k] = c.least + max(wrapped, 0)*(c.width-c.least)/(wrapped-unwrapped)
			layout[k] = fmt.Sprintf("p{%.0fpt}", math.Floor(widths[k]*size.scale))
		case c.text:
			layout[k] = "l"
		case wraps:
			above, below := splitHeader(t.Columns[c.index])
			header[k] = fmt.Sprintf(`\shortstack[r]{\strut %s\\%s}`,
				strings.TrimSpace(latexHeader(above)), latexHeader(below))
		}
	}
	var rows [][]string
	lines := 0.0
	finish := func() {
		source := fmt.Sprintf("{%s\\setlength{\\tabcolsep}{%gpt}%%\n%s}\n",
			size.command, size.colsep, strings.TrimSpace(tabular(layout, header, rows)))
		parts = append(parts, latexFloat{[]string{"Continued"}, source, pageWidth-unwrapped*size.scale > columnWidth})
		rows, lines = nil, 0
	}
	for _, row := range t.Rows {
		cells, height := make([]string, len(columns)), 1.0
		for k, c := range columns {
			v := row[c.index]
			cells[k] = latexCell(v)
			if width := cellWidth(v); width > widths[k] {
				const filled = 0.85 // the share of a ragged line
				cells[k], height = ragged+cells[k], max(height, math.Ceil(width/widths[k]/filled))
			}
		}
		if lines > 0 && lines+height > pageLines {
			finish()
		}
		lines += height
		rows = append(rows, cells)
	}
	finish()
	return parts
}

// textWidth bounds the width of text in Computer Modern at 10 points, in points.
func textWidth(text string) (width float64) {
	for _, r := range text {
		switch {
		case strings.ContainsRune(" .,:;!'|ijlf", r):
			width += 3.4
		case strings.ContainsRune("()[]rst", r):
			width += 4
		case strings.ContainsRune("0123456789acegoz/*", r):
			width += 5
		case unicode.IsLower(r) && r != 'm' && r != 'w':
			width += 5.7
		case r == 'M' || r == 'W' || r > '\u2100' && r != '−':
			width += 10.3
		default:
			width += 8.4
		}
	}
	return width
}
