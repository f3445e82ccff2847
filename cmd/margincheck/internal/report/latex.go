package report

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
)

// The page of the class article at 10 points, which a table must fit.
const (
	pageWidth = 345.0 // points
	pageLines = 36
)

// ragged starts a cell that may take several lines.
const ragged = `\rightskip0pt plus1fil `

// latexSize is a size of type, with its letters' width against that at 10 points.
type latexSize struct {
	command       string
	scale, colsep float64
}

var latexSizes = []latexSize{{"", 1, 6}, {`\small`, 0.93, 4}, {`\footnotesize`, 0.86, 3}}

// writeLatex writes floats that need no package. The heading goes in the first
// caption and the notes in the last, so no prose lands in a paper's own text.
func (r Report) writeLatex(out *bytes.Buffer) {
	const mostFloats = 12 // LaTeX holds only so many that it has not placed.
	type float struct {
		caption []string
		body    string
	}
	var floats []float
	for _, t := range r.view() {
		for i, body := range t.tabulars() {
			last := len(floats) - 1
			switch {
			case i == 0 && (t.Title != "" || last < 0):
				floats = append(floats, float{[]string{t.Title}, body})
			case !strings.Contains(floats[last].body+body, ragged) && strings.Count(floats[last].body+body, `\\`) < pageLines:
				floats[last].body += "\\par\\medskip\n" + body
			default:
				floats = append(floats, float{[]string{"Continued"}, body})
			}
		}
	}
	if floats == nil {
		floats = []float{{}}
	}
	floats[0].caption = slices.Insert(floats[0].caption, 0, r.Heading)
	last := &floats[len(floats)-1]
	last.caption = append(last.caption, r.Notes...)
	for i, f := range floats {
		if i > 0 && i%mostFloats == 0 {
			out.WriteString("\\clearpage\n")
		}
		caption, rest := sentences(f.caption)
		out.WriteString("\\begin{table}[htbp]\n\\centering\\emergencystretch=5em\n")
		if caption != "" {
			fmt.Fprintf(out, "\\caption{%s}\\smallskip\n", caption)
		}
		out.WriteString(f.body)
		if rest != "" {
			fmt.Fprintf(out, "\\par\\smallskip\\raggedright\\footnotesize %s\n", rest)
		}
		out.WriteString("\\end{table}\n")
	}
}

// sentences joins the parts of a caption. TeX first sets one on a single line,
// whose length it limits, so what does not fit comes back apart.
func sentences(parts []string) (caption, rest string) {
	const longest = 2000
	var kept, over []string
	length := 0
	for _, part := range parts {
		if part = strings.TrimRight(part, ":. "); part == "" {
			continue
		}
		if length += len(part); length <= longest {
			kept = append(kept, escapeLatex(part+"."))
		} else {
			over = append(over, escapeLatex(part+"."))
		}
	}
	return strings.Join(kept, " "), strings.Join(over, " ")
}

// latexColumn is a column's natural width, and the least to which it can be wrapped, at 10 points.
type latexColumn struct {
	index        int
	text         bool
	width, least float64
}

func (t Table) latexColumns() (columns []latexColumn) {
	const narrowest = 105
	for i, text := range t.textColumns() {
		c := latexColumn{index: i, text: text}
		for _, row := range t.Rows {
			c.width = max(c.width, cellWidth(row[i]))
		}
		if c.least = c.width; text {
			c.least = min(c.width, narrowest)
		}
		above, below := splitHeader(t.Columns[i])
		c.width, c.least = max(c.width, textWidth(t.Columns[i])), max(c.least, textWidth(above), textWidth(below))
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

// tabulars cuts a table into parts that fit a page. Parts side by side repeat the first column.
func (t Table) tabulars() (parts []string) {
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
func (t Table) pages(columns []latexColumn) (parts []string) {
	var size latexSize
	var unwrapped, wrapped float64
	for _, size = range latexSizes {
		if unwrapped, wrapped = size.spare(columns); unwrapped >= 0 {
			break
		}
	}
	var layout strings.Builder
	header, widths := make([]string, len(columns)), make([]float64, len(columns))
	for k, c := range columns {
		switch header[k], widths[k] = latexHeader(t.Columns[c.index]), c.width; {
		case unwrapped < 0 && c.least < c.width && !c.text:
			above, below := splitHeader(t.Columns[c.index])
			header[k] = `\shortstack[r]{\strut ` + strings.TrimSpace(latexHeader(above)) + `\\` + latexHeader(below) + "}"
			layout.WriteByte('r')
		case unwrapped < 0 && c.least < c.width:
			widths[k] = c.least + max(wrapped, 0)*(c.width-c.least)/(wrapped-unwrapped)
			fmt.Fprintf(&layout, "p{%.0fpt}", math.Floor(widths[k]*size.scale))
		case c.text:
			layout.WriteByte('l')
		default:
			layout.WriteByte('r')
		}
	}
	var body strings.Builder
	lines := 0.0
	finish := func() {
		parts = append(parts, fmt.Sprintf("{%s\\setlength{\\tabcolsep}{%gpt}\n\\begin{tabular}{@{}%s@{}}\n\\hline\\noalign{\\smallskip}\n%s \\\\[2pt]\n\\hline\\noalign{\\smallskip}\n%s\\hline\n\\end{tabular}}\n",
			size.command, size.colsep, &layout, strings.Join(header, " & "), &body))
		body.Reset()
		lines = 0
	}
	for _, row := range t.Rows {
		cells, height := make([]string, len(columns)), 1.0
		for k, c := range columns {
			v := row[c.index]
			if cells[k] = latexNumbers(v.String()); v.text {
				cells[k] = escapeLatex(v.String())
			}
			if width := cellWidth(v); width > widths[k] {
				const filled = 0.85 // the share of a ragged line
				cells[k], height = ragged+cells[k], max(height, math.Ceil(width/widths[k]/filled))
			}
		}
		if lines > 0 && lines+height > pageLines {
			finish()
		}
		lines += height
		body.WriteString(strings.Join(cells, " & ") + " \\\\\n")
	}
	finish()
	return parts
}

// writeTabulars writes each table bare and whole, for a float of the user's own.
func (r Report) writeTabulars(out *bytes.Buffer) {
	for i, t := range r.view() {
		if i > 0 {
			out.WriteString("\\par\\medskip\n")
		}
		out.WriteString(strings.Join(t.tabulars(), ""))
	}
}
