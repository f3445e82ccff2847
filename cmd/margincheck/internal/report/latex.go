package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// latexFloat is one table environment, which fits a page.
type latexFloat struct {
	caption []string
	source  string // one or more tabulars
	wide    bool   // It does not fit one of two columns.
}

// floats groups the tables. The heading goes in the first caption and the
// notes in the last, so no prose lands in a paper's own text.
func (r Report) floats() (floats []latexFloat) {
	for _, t := range r.view() {
		t.roundAlike()
		for i, part := range t.parts() {
			if i == 0 && (t.Title != "" || floats == nil) {
				floats = append(floats, latexFloat{[]string{t.Title}, part.source, part.wide})
				continue
			}
			last := &floats[len(floats)-1]
			both := last.source + betweenTabulars + part.source
			if strings.Contains(both, ragged) || strings.Count(both, `\\`) >= pageLines {
				floats = append(floats, part)
			} else {
				last.source = both
				last.wide = last.wide || part.wide
			}
		}
	}
	if floats == nil {
		floats = []latexFloat{{}}
	}
	floats[0].caption = slices.Insert(floats[0].caption, 0, r.Heading)
	last := &floats[len(floats)-1]
	last.caption = append(last.caption, r.Notes...)
	return floats
}

// latex returns floats that need no package. A starred one spans both columns of a page that has two.
func (r Report) latex() string {
	const mostFloats = 12    // LaTeX holds only so many that it has not placed.
	const shortCaption = 700 // A longer one may not leave the table room in a column.
	var out strings.Builder
	name := regexp.MustCompile(`[^A-Za-z0-9]+`).ReplaceAllString(cmp.Or(r.Label, r.Command), "-")
	for i, f := range r.floats() {
		if i > 0 && i%mostFloats == 0 {
			out.WriteString("\\clearpage\n")
		}
		caption, rest := splitCaption(f.caption)
		environment, label := "table", name
		if f.wide || len(caption) > shortCaption {
			environment = "table*"
		}
		if i > 0 {
			label += fmt.Sprintf("-%d", i+1)
		}
		fmt.Fprintf(&out, "\\begin{%s}[htbp]\n\\centering\\emergencystretch=5em\n", environment)
		fmt.Fprintf(&out, "\\caption{%s}\n\\label{tab:%s}\\smallskip\n%s", caption, label, f.source)
		if rest != "" {
			fmt.Fprintf(&out, "\\par\\smallskip\\raggedright\\footnotesize %s\n", rest)
		}
		fmt.Fprintf(&out, "\\end{%s}\n", environment)
	}
	return out.String()
}

// tabulars returns each table bare and whole, for a float of the user's own.
func (r Report) tabulars() string {
	var tables []string
	for _, t := range r.view() {
		var header []string
		for _, name := range t.Columns {
			header = append(header, latexHeader(name))
		}
		t.roundAlike()
		_, rows := t.cells(latexCell)
		tables = append(tables, tabular(alignment(t, "l", "r"), header, rows))
	}
	return strings.Join(tables, betweenTabulars)
}

const betweenTabulars = "\\par\\medskip\n"

func tabular(layout, header []string, rows [][]string) string {
	const rule = "\\hline\\noalign{\\smallskip}\n"
	var out strings.Builder
	out.WriteString("\\begin{tabular}{@{}" + strings.Join(layout, "") + "@{}}\n" + rule)
	out.WriteString(strings.Join(header, " & ") + " \\\\[2pt]\n" + rule)
	for _, row := range rows {
		out.WriteString(strings.Join(row, " & ") + " \\\\\n")
	}
	return out.String() + "\\hline\n\\end{tabular}\n"
}

// splitCaption joins sentences into a caption. TeX first sets a caption on a single line, whose
// length it limits, so the sentences that do not fit are returned as the rest.
func splitCaption(parts []string) (caption, rest string) {
	const longest = 2000
	var kept, over []string
	length := 0
	for _, part := range parts {
		part = strings.TrimRight(part, ":. ")
		if part == "" {
			continue
		}
		length += len(part)
		if length <= longest {
			kept = append(kept, escapeLatex(part+"."))
		} else {
			over = append(over, escapeLatex(part+"."))
		}
	}
	return strings.Join(kept, " "), strings.Join(over, " ")
}
