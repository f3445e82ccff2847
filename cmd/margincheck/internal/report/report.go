// Package report writes results as a terminal table, Markdown, LaTeX, CSV or JSON.
package report

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/files"
)

// Version is the version of margincheck that results carry.
const Version = "0.3.0"

// Schema is the version of the JSON layout.
const Schema = 2

// Report is the result of one command.
type Report struct {
	Command string
	Params  []Field
	// Rows is what JSON and CSV hold. Extra goes at the top level of the JSON.
	Rows  Table
	Extra []Field

	// People see the Heading, the View (or Rows, without one), and the Notes.
	Heading string
	View    []Table
	Notes   []string
	// Aside follows the heading, except in LaTeX. It is for what a paper would not print, such as the kernel.
	Aside string
	// Label names the first table in LaTeX, after "tab:". It is the Command by default.
	Label string
}

// Set adds a field to the top level of the JSON. Its value is anything that encoding/json
// can write, such as a [Table] or a struct whose numbers are of type [Value].
func (r *Report) Set(name string, value any) { r.Extra = append(r.Extra, Field{name, JSON(value)}) }

// Formats returns the names that [Report.Write] accepts.
func Formats() []string { return []string{"table", "markdown", "csv", "json", "latex", "tabular"} }

// Write writes the report in one of [Formats].
func (r Report) Write(w io.Writer, format string) error {
	switch format {
	case "table":
		return r.writeForPeople(w, terminal{})
	case "markdown":
		return r.writeForPeople(w, markdown{})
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
	return fmt.Errorf("unknown format %q", format)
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

// style is a format for people.
type style interface {
	paragraph(text string) string
	table(t Table) (string, error)
}

func (r Report) writeForPeople(w io.Writer, s style) error {
	var blocks []string
	say := func(text string) {
		if text != "" {
			blocks = append(blocks, s.paragraph(text))
		}
	}
	say(r.Heading)
	say(r.Aside)
	for _, t := range r.view() {
		say(t.Title)
		text, err := s.table(t)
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

func (r Report) writeJSON(w io.Writer) error {
	fields := append(Fields{
		{"schema", Int(Schema)}, {"command", Text(r.Command)}, {"version", Text(Version)},
		{"params", JSON(Fields(r.Params))},
	}, r.Extra...)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(append(fields, Field{"rows", JSON(r.Rows)}))
}

func csvCell(v Value) string {
	if v.text {
		return files.Inert(v.exact())
	}
	return v.exact()
}

// shown returns the header and the rows as people see them, each passed through escape.
func (t Table) shown(escape func(string) string) (header []string, rows [][]string) {
	return t.cells(func(v Value) string { return escape(v.String()) })
}

func (t Table) cells(write func(Value) string) (header []string, rows [][]string) {
	for _, column := range t.Columns {
		header = append(header, write(Text(column)))
	}
	for _, row := range t.Rows {
		cells := make([]string, len(row))
		for i, v := range row {
			cells[i] = write(v)
		}
		rows = append(rows, cells)
	}
	return header, rows
}
