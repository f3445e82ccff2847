package chart

import (
	"image/color"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// pdfCanvas mends two faults of vgpdf, which writes text as Windows-1252 and
// multiplies a colour by its opacity twice.
type pdfCanvas struct{ *vgpdf.Canvas }

// straight is a colour whose channels are not multiplied by its opacity.
type straight color.NRGBA64

func (c straight) RGBA() (r, g, b, a uint32) {
	return uint32(c.R), uint32(c.G), uint32(c.B), uint32(c.A)
}

func (c pdfCanvas) SetColor(paint color.Color) {
	if paint != nil {
		paint = straight(color.NRGBA64Model.Convert(paint).(color.NRGBA64))
	}
	c.Canvas.SetColor(paint)
}

// FillString draws the outline of each glyph, so the file needs no font.
func (c pdfCanvas) FillString(face font.Face, at vg.Point, line string) {
	fillOutlines(c, face, at, line)
}

func fillOutlines(c vg.Canvas, face font.Face, at vg.Point, line string) {
	em := fixed.Int26_6(face.Face.UnitsPerEm())
	scale := face.Font.Size / vg.Length(em)
	var buffer sfnt.Buffer
	var path vg.Path
	for i, r := range line {
		// A rune that the font lacks has index 0, an empty box.
		glyph, _ := face.Face.GlyphIndex(&buffer, r)
		segments, _ := face.Face.LoadGlyph(&buffer, glyph, em, nil)
		left := at.X + face.Width(line[:i]+string(r)) - face.Width(string(r)) // with any kerning
		for _, s := range segments {
			var p [3]vg.Point
			for k, arg := range s.Args {
				p[k] = vg.Point{X: left + scale*vg.Length(arg.X), Y: at.Y - scale*vg.Length(arg.Y)}
			}
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(p[0])
			case sfnt.SegmentOpLineTo:
				path.Line(p[0])
			case sfnt.SegmentOpQuadTo: // PDF has only cubic curves.
				towardsControl := func(end vg.Point) vg.Point { return end.Add(p[0].Sub(end).Scale(2.0 / 3)) }
				path.CubeTo(towardsControl(path[len(path)-1].Pos), towardsControl(p[1]), p[1])
			case sfnt.SegmentOpCubeTo:
				path.CubeTo(p[0], p[1], p[2])
			}
		}
	}
	if path != nil {
		c.Fill(path)
	}
}
