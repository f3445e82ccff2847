package chart

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"os/exec"
	"testing"
)

// picture returns a figure of 4 by 3 inches as a reader sees it, at 300 dots an inch.
func picture(t *testing.T, f Figure, format string) image.Image {
	f.Width, f.Height = 288, 216
	data, err := Bytes(f, format)
	if err == nil && format == "pdf" {
		if _, err := exec.LookPath("pdftoppm"); err != nil {
			t.Skip("there is no pdftoppm")
		}
		render := exec.Command("pdftoppm", "-r", "300", "-png", "-singlefile", "-")
		render.Stdin = bytes.NewReader(data)
		data, err = render.Output()
	}
	if err != nil {
		t.Fatal(err)
	}
	page, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return page
}

// difference returns the largest gap between the mean colours of two pictures, over squares of 12 pixels.
func difference(a, b image.Image) (largest float64) {
	const side = 12
	for x := 0; x+side < a.Bounds().Dx(); x += side {
		for y := 0; y+side < a.Bounds().Dy(); y += side {
			var red, blue float64
			for k := range side * side {
				r0, _, b0, _ := a.At(x+k%side, y+k/side).RGBA()
				r1, _, b1, _ := b.At(x+k%side, y+k/side).RGBA()
				red, blue = red+float64(r0)-float64(r1), blue+float64(b0)-float64(b1)
			}
			largest = max(largest, math.Abs(red)/(side*side*0xffff), math.Abs(blue)/(side*side*0xffff))
		}
	}
	return largest
}

func TestThePDFLooksLikeThePNG(t *testing.T) {
	// Two renderers may put an edge a pixel apart, which is a twelfth of a square; a stroke has two edges.
	const edges = 2.0 / 12
	ends := []float64{0, 1}
	band := Series{X: ends, Low: []float64{0, 0}, High: []float64{1, 1}, Style: Area}
	figure := Figure{Title: "η = 2, Δ = 0.1, 𝑑 → ∞, 10⁻³", Panels: []Panel{{YLabel: "error 𝜀", Series: []Series{band}}}}
	pdf, reference := picture(t, figure, "pdf"), picture(t, figure, "png")
	if gap := difference(pdf, reference); gap > edges {
		t.Errorf("the pages differ by %.2f somewhere", gap)
	}
	got, want := color.NRGBAModel.Convert(pdf.At(700, 400)).(color.NRGBA), tint(band)
	if math.Abs(float64(got.B)-(255-float64(want.A)*(1-float64(want.B)/255))) > 2 {
		t.Errorf("the band is %v, and should be %v over white", got, want)
	}
	figure.Title = "n = 2, Δ = 0.1, 𝑑 → ∞, 10⁻³"
	if gap := difference(pdf, picture(t, figure, "png")); gap <= edges {
		t.Errorf("one wrong letter differs by only %.2f, so this test would miss it", gap)
	}
}

func TestCoincidingCurvesAllShow(t *testing.T) {
	var series []Series
	for i := range 3 {
		series = append(series, Series{X: []float64{0, 1, 2}, Y: []float64{0, 1, 1.5}, Color: i})
	}
	page, pixels := picture(t, Figure{Panels: []Panel{{Series: series}}}, "png"), map[color.Color]int{}
	for x := range page.Bounds().Dx() {
		for y := range page.Bounds().Dy() {
			pixels[color.NRGBAModel.Convert(page.At(x, y))]++
		}
	}
	for _, s := range series {
		if n := pixels[colorOf(s)]; n < 1000 { // A curve is over 1000 pixels long.
			t.Errorf("curve %d has %d pixels", s.Color, n)
		}
	}
}

func TestSignsThatTheTextFontLacksAreDrawn(t *testing.T) {
	for _, format := range []string{"png", "pdf"} {
		titled := func(title string) image.Image { return picture(t, Figure{Title: title, Panels: []Panel{{}}}, format) }
		if difference(titled("∝"), titled("∈")) == 0 {
			t.Errorf("%s: two signs look the same", format)
		}
	}
}

func TestAHeatMapIsDarkerWhereItIsLarger(t *testing.T) {
	cells := Series{X: []float64{1, 2, 1, 2}, Y: []float64{1, 1, 2, 2}, Z: []float64{1, 2, 3, math.NaN()}}
	page := picture(t, Figure{Panels: []Panel{{Series: []Series{cells}}}}, "png")
	grey := func(x, y int) uint8 { return color.GrayModel.Convert(page.At(x, y)).(color.Gray).Y }
	one, two, three, none := grey(333, 610), grey(777, 610), grey(333, 260), grey(777, 260)
	if !(none == 255 && none > one && one > two && two > three) {
		t.Errorf("the cells 1, 2, 3 and none have the greys %d, %d, %d and %d", one, two, three, none)
	}
}
