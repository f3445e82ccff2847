package chart

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image/color"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
)

// Format returns the format that a file's extension names, or "" if it names none.
func Format(path string) string {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if !slices.Contains([]string{"svg", "png", "pdf"}, format) {
		return ""
	}
	return format
}

// Save writes the figure to a file, whole or not at all.
func Save(path string, f Figure) error {
	data, err := Bytes(f, Format(path))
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
	// A small page has its lettering shrunk, but never below about 8 points.
	zoom, dpi := vg.Length(1), 130
	if f.Width > 0 {
		zoom, dpi = min(max(vg.Length(f.Width)/width, 0.8), 1), 300
		width = vg.Length(f.Width) / zoom
	}
	grid := make([][]*plot.Plot, rows)
	for i := range grid {
		grid[i] = make([]*plot.Plot, columns)
	}
	var key legend
	for i, p := range f.Panels {
		grid[i/columns][i%columns] = p.build(&key, width/vg.Length(columns)-5*margin)
	}

	title := wrap(f.Title, titleStyle, width-2*margin)
	top := vg.Length(len(title))*lineHeight + margin
	bottom := key.layOut(width) + margin
	if f.Width > 0 {
		const least = 90 // points, of which the axes take half
		height = vg.Length(f.Height)/zoom - top - bottom
		if width < least*vg.Length(columns) || height < least*vg.Length(rows) {
			return nil, fail.Param("plot-size", fmt.Sprintf("%.3gx%.3gin", f.Width/72, f.Height/72),
				"is too small for %d by %d panels with their title and legend; choose a panel, or a larger size",
				columns, rows)
		}
	}
	canvas := newCanvas(zoom*width, zoom*(height+top+bottom), format, dpi)
	canvas.Scale(float64(zoom), float64(zoom))
	page := draw.NewCanvas(canvas, width, height+top+bottom)
	page.SetColor(color.White)
	page.Fill(page.Rectangle.Path())
	for i, line := range title {
		page.FillText(titleStyle, vg.Point{X: page.Center().X, Y: page.Max.Y - lineHeight*(vg.Length(i)+0.7)}, line)
	}
	key.draw(page)
	tiles := draw.Tiles{Rows: rows, Cols: columns, PadX: 2 * margin, PadY: margin,
		PadTop: top, PadBottom: bottom, PadLeft: margin, PadRight: 2 * margin}
	aligned := plot.Align(grid, tiles, page)
	for i, p := range f.Panels {
		p.draw(grid[i/columns][i%columns], aligned[i/columns][i%columns])
	}
	var out bytes.Buffer
	if _, err := canvas.WriteTo(&out); err != nil {
		return nil, err
	}
	switch format {
	case "svg": // An SVG only names its font, so name others with the same widths.
		return bytes.ReplaceAll(out.Bytes(), []byte("font-family:Liberation Serif;"),
			[]byte("font-family:Liberation Serif,Times New Roman,Times,serif;")), nil
	case "png":
		return withResolution(out.Bytes(), dpi), nil
	}
	return out.Bytes(), nil
}

// withResolution adds the pHYs chunk, from which LaTeX learns a PNG's size. image/png does not write one.
func withResolution(png []byte, dpi int) []byte {
	const headerEnd, length, metre = 33, 9, 1 // the signature and IHDR; the chunk's data; its unit
	perMetre := uint32(math.Round(float64(dpi) / 0.0254))
	appendUint := binary.BigEndian.AppendUint32
	chunk := append(appendUint(appendUint([]byte("pHYs"), perMetre), perMetre), metre)
	chunk = appendUint(chunk, crc32.ChecksumIEEE(chunk))
	return slices.Concat(png[:headerEnd], appendUint(nil, length), chunk, png[headerEnd:])
}
