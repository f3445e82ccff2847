// Package chart describes figures, and draws them as SVG, PNG or PDF.
//
// Text may hold TeX's mathematics between dollar signs, as in $d^{-1}$, and Unicode's, as in 𝑑⁻¹.
package chart

// Figure is a grid of panels.
type Figure struct {
	Title   string
	Panels  []Panel
	Columns int // 0 means up to three
	// Width and Height are those of the whole page, in points. 0 suits a screen.
	Width, Height float64
}

// Panel is one pair of axes. Points that its axes cannot show are left out, and [Figure.Warnings] counts them.
type Panel struct {
	Title, XLabel, YLabel string
	LogX, LogY            bool
	Series                []Series
	// ZLabel and LogZ describe the colours of a heat map.
	ZLabel string
	LogZ   bool
}

// Box is a rectangle, whose sides may be infinite.
type Box struct{ Left, Right, Bottom, Top float64 }

// Style says how a series is drawn.
type Style int

// The styles.
const (
	Line Style = iota
	Dashed
	Points
	LinePoints
	Specks // points small enough to show a thousand
	Area   // only the band from Low to High
)

// Series is one curve. The figure has one legend, with an entry for each name.
type Series struct {
	Name string
	X, Y []float64
	// Z, if set, makes the series a heat map, with a coloured cell around each point. A panel has at most one.
	Z []float64
	// Low and High, if set, give a band around a line, or error bars on points.
	Low, High []float64
	// Boxes shade a region, within the range that the points give the axes. They must not overlap.
	Boxes []Box
	Style Style
	Color int // an index into the palette, or Black or Grey
}

func (s Series) dotted() bool { return s.Style == Points || s.Style == LinePoints || s.Style == Specks }

// Add appends a point.
func (s *Series) Add(x, y float64) { s.X, s.Y = append(s.X, x), append(s.Y, y) }

// AddWithin appends a point whose band, or error bar, reaches this far on each side. A NaN gives it none.
func (s *Series) AddWithin(x, y, reach float64) {
	s.Add(x, y)
	s.Low, s.High = append(s.Low, y-reach), append(s.High, y+reach)
}

// The colours of what is drawn for reference.
const (
	Black = -1
	Grey  = -2
)
