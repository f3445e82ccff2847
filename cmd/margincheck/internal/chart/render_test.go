package chart

import (
	"bytes"
	"encoding/xml"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
)

// gonum panics on most of these, given a log scale.
func TestAwkwardDataDraws(t *testing.T) {
	x := []float64{0, 1, 2}
	figure := Figure{Title: "<b> & η \x01\uffff"}
	for _, y := range [][]float64{
		nil, {0, 0, 0}, {0.5, 0.5, 0.5}, {-1, math.NaN(), 1e-300}, {1, 1e100, math.Inf(1)}, {1, 1, 1 + 1e-15},
	} {
		for _, logarithmic := range []bool{false, true} {
			p := Panel{Title: "\x1b $^$", XLabel: "\x00 $\\sqrt$", YLabel: "\x0c ${$"}
			p.LogX, p.LogY, p.LogZ = logarithmic, logarithmic, logarithmic
			p.Series = []Series{
				{Name: "</svg>\x02", X: x, Y: y, Low: y, High: y}, {X: x, Y: y, Low: x, High: y, Style: Points},
				{X: x, Y: y, Z: y},
			}
			figure.Panels = append(figure.Panels, p)
		}
	}
	for format, start := range map[string]string{"svg": "<?xml", "png": "\x89PNG", "pdf": "%PDF"} {
		data, err := Bytes(figure, format)
		if err != nil || !bytes.HasPrefix(data, []byte(start)) {
			t.Errorf("%s: %.10q, %v", format, data, err)
		}
		if format == "svg" {
			if err := xml.Unmarshal(data, new(struct{})); err != nil {
				t.Errorf("the SVG is malformed: %v", err)
			}
		}
	}
}

func TestEveryLogAxisHasLabels(t *testing.T) {
	for _, r := range [][2]float64{{128, 512}, {101, 990}, {1e-12, 0.5}, {0.9, 1.1}, {1.1, 999}} {
		if ticks := slices.DeleteFunc(logTicks(r[0], r[1]), plot.Tick.IsMinor); len(ticks) < 2 || len(ticks) > 9 {
			t.Errorf("from %g to %g: %v", r[0], r[1], ticks)
		}
	}
}

func TestAnAxisHasOneStyle(t *testing.T) {
	for want, ticks := range map[string][]plot.Tick{
		"10⁻⁴ 10⁻³ 10⁻² 10⁻¹ 10⁰ 10¹": logTicks(1e-4, 30),
		"100 200 500 1000":            logTicks(100, 1600),
		"2×10⁴ 5×10⁴ 10⁵ 2×10⁵":       logTicks(2e4, 3e5),
		"−0.4 −0.2 0 0.2 0.4":         linearTicks(-0.5, 0.5),
	} {
		var labels []string
		for _, tick := range ticks {
			if tick.Label != "" {
				labels = append(labels, tick.Label)
			}
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFormulasAreSetWithTheirSymbols(t *testing.T) {
	for source, want := range map[string]string{
		`$\eta^2 \le 1$ or $5`:           "η 2 ≤ 1 or $5",
		`$\frac{a+b}{2} \to |x|$`:        "( a + b )/2 → | x |",
		`$\mathbb{R} \text{ if } \ln t$`: "ℝ if ln t",
	} {
		data, err := Bytes(Figure{Title: source, Panels: []Panel{{}}}, "svg")
		var got []string
		for _, match := range regexp.MustCompile(`>([^<]+)</text>`).FindAllSubmatch(data, -1) {
			got = append(got, string(match[1]))
		}
		squeeze := strings.NewReplacer(" ", "", "ℝ", "").Replace // ℝ is an outline, and no text.
		if err != nil || !strings.HasPrefix(squeeze(strings.Join(got, "")), squeeze(want)) {
			t.Errorf("%s is set as %q, %v; want %s", source, got, err, want)
		}
	}
}

func TestOnlyLostPointsAreWarnedOf(t *testing.T) {
	x := []float64{1, 2, 3}
	for _, c := range []struct {
		s    Series
		lost string
	}{
		{Series{X: x, Y: []float64{0, 1, math.NaN()}}, ""},
		{Series{X: x, Y: []float64{0, 1, 2}, Style: Points}, "1 of its 3"},
		{Series{X: x, Y: []float64{1, 0, 2}}, "1 of its 3"},
		{Series{X: x, Y: []float64{-1, 1, 2}}, "1 of its 3"},
		{Series{X: x, Y: []float64{0, 0, 0}}, "3 of its 3"},
		{Series{X: x, Y: x, Z: []float64{1, 0, -1}}, "2 of its 3"},
	} {
		got := strings.Join(Figure{Panels: []Panel{{LogY: true, LogZ: true, Series: []Series{c.s}}}}.Warnings(), "")
		if !strings.Contains(got, c.lost) || c.lost == "" && got != "" {
			t.Errorf("%+v: got %q, want %q", c.s, got, c.lost)
		}
	}
}
