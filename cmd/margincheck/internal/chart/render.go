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

	"github.com/margincheck/margincheck/internal/files"
)

// Format returns the format that a file's extension names.
func Format(path string) (string, error) {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if !slices.Contains([]string{"svg", "png", "pdf"}, format) {
		return "", fmt.Errorf("the name must end in .svg, .png or .pdf")
	}
	return format, nil
}

// Save writes the figure to a file, whole or not at all.
func Save(path string, f Figure) error {
	format, err := Format(path)
	if err != nil {
		return err
	}
	data, err := Bytes(f, format)
	if err != nil {
		return err
	}
	return files.Write(path, data)
}

// Bytes returns the figure as "svg", "png" or "pdf".
func Bytes(f Figure, format string) ([]byte, error) {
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
	for i, p := range f.Panels {
		var err error
		if grid[i/columns][i%columns], err = panel(p).build(&key); err != nil {
			return nil, fmt.Errorf("drawing %q: %w", p.Title, err)
		}
	}

	title := titleLines(drawable(f.Title), width)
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
	if format == "svg" { // An SVG only names its font, so name others with the same widths.
		return bytes.ReplaceAll(out.Bytes(), []byte("font-family:Liberation Serif;"),
			[]byte("font-family:Liberation Serif,Times New Roman,Times,serif;")), err
	}
	return out.Bytes(), err
}
