// Package report writes results as a terminal table, Markdown, LaTeX, CSV or JSON.
package report

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
)

// Version is the version of margincheck that results carry.
const Version = "0.3.0"

// Schema is the version of the JSON layout.
const Schema = 2

// Report is the result of one command.
type Report struct {
	Command string
	Params  Fields
	// Rows is what JSON and CSV hold. Extra goes at the top level of the JSON.
	Rows  Table
	Extra Fields

	// People see the Heading, the View (or Rows, without one), and the Notes.
	Heading string
	View    []Table
	Notes   []string
	// Aside follows the heading, except in LaTeX. It is for what a paper would not print, such as the kernel.
	Aside string
	// Label names the first table in LaTeX, after "tab:". It is the Command by default.
	Label string
}

// Set adds a field to the top level of the JSON.
func (r *Report) Set(name string, value any) { r.Extra.Set(name, value) }

// Formats returns the names that [Report.Write] accepts.
func Formats() []string { return []string{"table", "markdown", "csv", "json", "latex", "tabular"} }

// Write writes the report in one of [Formats].
func (r Report) Write(w io.Writer, format string) error {
	switch format {
	case "table":
		return r.writeForPeople(w, terminalParagraph, terminalTable)
	case "markdown":
		return r.writeForPeople(w, markdownParagraph, markdownTable)
	case "latex":
		return writeLatex(w, r.latex())
	case "tabular":
		return writeLatex(w, r.tabulars())
	case "csv":
		header, rows := r.Rows.ForData().cells(csvCell)
		return csv.NewWriter(w).WriteAll(append([][]string{header}, rows...))
	case "json":
		return r.writeJSON(w)
	}
	return fail.Param("format", format, "must be one of %s", strings.Join(Formats(), ", "))
}

// view returns copies of the tables that people see.
func (r Report) view() []Table {
	tables := slices.Clone(r.View)
	if tables == nil {
		tables = []Table{r.Rows}
	}
	for i, t := range tables {
		tables[i] = t.ForPeople()
	}
	return tables
}

func (r Report) writeJSON(w io.Writer) error {
	header := Fields{
		{"schema", Int(Schema)}, {"command", Text(r.Command)}, {"version", Text(Version)}, {"params", Of(r.Params)},
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(slices.Concat(header, r.Extra, Fields{{"rows", Of(r.Rows)}}))
}

func csvCell(v Value) string {
	if v.text {
		return files.Inert(v.exact())
	}
	return v.exact()
}
