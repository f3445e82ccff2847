package main

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
)

// addOutputFlags adds --format and --output and, given a description of the figure, --plot.
func (c *command) addOutputFlags(plotShows string) {
	c.format = "table"
	addFlag(c, "format", oneOf(report.Formats()...), &c.format,
		"format of the standard output: "+joined(report.Formats()))
	extensions := ".txt, .md, .tex, .csv or .json"
	if plotShows != "" {
		extensions += ", or .svg, .png or .pdf for the figure"
		addFlag(c, "plot", plotFile, &c.plot, "draw "+plotShows+" in this .svg, .png or .pdf file")
		c.addLayoutFlags()
	}
	addFlag(c, "preview", plotFile, &c.preview, "draw the figure here if there is one, for the Python package")
	c.Flag("preview").Hidden = true
	c.Flags().StringArrayVar(&c.outputs, "output", nil,
		"also write the result to this `file`, which ends in "+extensions+"; repeat it for more")
}

// formatOf returns the format of the report that a file's extension names, or "".
func (c *command) formatOf(path string) string {
	extension := strings.ToLower(filepath.Ext(path))
	if extension == ".tex" && c.format == "tabular" {
		return c.format
	}
	formats := map[string]string{".txt": "table", ".md": "markdown", ".tex": "latex", ".csv": "csv", ".json": "json"}
	return formats[extension]
}

// drawn reports whether the result's Figure will be called: for a file, or for the curves in JSON.
func (c *command) drawn() bool {
	isJSON := func(path string) bool { return c.formatOf(path) == "json" }
	return c.plot != "" || c.preview != "" || c.format == "json" || slices.ContainsFunc(c.outputs, isJSON)
}

// resolveOutputs refuses a file in no known format, and flags for a figure that is not drawn.
// Afterwards c.plot is set if any file takes the figure.
func (c *command) resolveOutputs() error {
	if c.plot != "" {
		c.figures = []string{c.plot}
	}
	for _, path := range c.outputs {
		switch {
		case c.formatOf(path) != "":
		case c.Flag("plot") == nil:
			return fail.Param("output", path, "the name must end in .txt, .md, .tex, .csv or .json")
		case chart.Format(path) == "":
			return fail.Param("output", path, "the name must end in .txt, .md, .tex, .csv, .json, .svg, .png or .pdf")
		default:
			c.figures = append(c.figures, path)
		}
	}
	if c.figures != nil {
		c.plot = c.figures[0]
	} else if c.preview == "" {
		return c.refuse("needs --plot, or an --output that is a figure", layoutFlags...)
	}
	return nil
}

// write writes a result in every form that was asked for. One that fails does not stop the others.
// The figure comes first, since the JSON holds its curves and its warnings.
func (c *command) write(r *view.Result) error {
	var failure error
	if c.drawn() && r.Figure != nil {
		failure = c.draw(r)
	} else if c.plot != "" {
		failure = fail.Invalid("%s is not written, since this result has no figure", c.plot)
	}
	r.Set("warnings", append([]string{}, c.warnings...))
	for _, path := range c.outputs {
		if format := c.formatOf(path); format != "" {
			failure = cmp.Or(failure, saveReport(path, r.Report, format))
		}
	}
	if err := r.Write(c.OutOrStdout(), c.format); err != nil {
		return fmt.Errorf("cannot write the result: %w", err)
	}
	return failure
}

func saveReport(path string, r report.Report, format string) error {
	r.Label = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	var out bytes.Buffer
	if err := r.Write(&out, format); err != nil {
		return err
	}
	return files.Write(path, out.Bytes())
}

// draw adds the figure's curves to the result, and saves the figure.
func (c *command) draw(r *view.Result) error {
	figure, err := r.Figure()
	r.Set("figure", view.Curves(figure))
	if err == nil {
		figure, err = c.layout.Apply(figure)
	}
	if err == nil && c.preview != "" {
		_ = chart.Save(c.preview, figure)
	}
	if c.plot == "" { // No figure was asked for, so it is no error that there is none.
		return nil
	}
	if err != nil {
		return err
	}
	c.warn(figure.Warnings()...)
	for _, path := range c.figures {
		err = cmp.Or(err, chart.Save(path, figure))
	}
	return err
}
