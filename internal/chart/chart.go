// Package chart draws figures as SVG, PNG or PDF.
//
// The font lacks ⁻ ₜ ∝ ⟨ ⟩ and ∇, so write an exponent as d^-1.
package chart

import (
	"bytes"
	"cmp"
	"fmt"
	"image/color"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/margincheck/margincheck/internal/atomicfile"
)

// Figure is a grid of panels.
type Figure struct {
	Title   string
	Panels  []Panel
	Columns int // 0 means up to three
}

// Panel is one pair of axes. Points that its axes cannot show are left out.
type Panel struct {
	Title, XLabel, YLabel string
	LogX, LogY            bool
	Series                []Series
	// Under is drawn below the series, for what they cannot express (a heat map).
	Under []plot.Plotter
}

// Style says how a series is drawn.
type Style int

// The styles.
const (
	Line Style = iota
	Dashed
	Points
	LinePoints
	Steps // each Y holds until the next X
	Area  // only the band from Low to High
)

// Series is one curve. The figure has one legend, with an entry for each name.
type Series struct {
	Name string
	X, Y []float64
	// Low and High, if set, give a band around a line, or error bars on points.
	Low, High []float64
	Style     Style
	Color     int // an index into the palette, or Black
}

// Black is the Color of a reference curve.
const Black = -1

// Format returns the format that a file's extension names.
func Format(path string) (string, error) {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if !slices.Contains([]string{"svg", "png", "pdf"}, format) {
		return "", fmt.Errorf("the name must end in .svg, .png or .pdf")
	}
	return format, nil
}

// Save writes the figure to a file, whole or not at all.
func (f Figure) Save(path string) error {
	format, err := Format(path)
	if err != nil {
		return err
	}
	data, err := f.Render(format)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, data)
}

// Render returns the figure as "svg", "png" or "pdf".
func (f Figure) Render(format string) ([]byte, error) {
	if len(f.Panels) == 0 {
		return nil, fmt.Errorf("the figure %q has nothing to draw", f.Title)
	}
	columns := cmp.Or(f.Columns, min(len(f.Panels), 3))
	rows := (len(f.Panels)-1)/columns + 1
	width, height := vg.Length(columns)*290, vg.Length(rows)*225
	if columns == 1 {
		width, height = 520, vg.Length(rows)*320
	}
	grid := make([][]*plot.Plot, rows)
	for i := range grid {
		grid[i] = make([]*plot.Plot, columns)
	}
	var key legend
	for i, panel := range f.Panels {
		var err error
		if grid[i/columns][i%columns], err = panel.build(&key); err != nil {
			return nil, fmt.Errorf("drawing %q: %w", panel.Title, err)
		}
	}

	title := titleLines(f.Title, width)
	top, bottom := vg.Length(len(title))*lineHeight+margin, key.layOut(width)+margin
	canvas, err := newCanvas(width, height+top+bottom, format)
	if err != nil {
		return nil, err
	}
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Rectangle.Path())
	drawTitle(page, title)
	key.draw(page)
	tiles := draw.Tiles{Rows: rows, Cols: columns, PadX: 2 * margin, PadY: margin,
		PadTop: top, PadBottom: bottom, PadLeft: margin, PadRight: 2 * margin}
	for i, row := range plot.Align(grid, tiles, page) {
		for j, cell := range row {
			if grid[i][j] != nil {
				grid[i][j].Draw(cell)
			}
		}
	}
	var out bytes.Buffer
	_, err = canvas.WriteTo(&out)
	return out.Bytes(), err
}
