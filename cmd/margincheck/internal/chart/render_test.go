package chart

import (
	"bytes"
	"encoding/xml"
	"math"
	"testing"
)

// gonum panics on most of these, given a log scale.
func TestAwkwardDataDraws(t *testing.T) {
	x := []float64{0, 1, 2}
	figure := Figure{Title: "<b> & η \x01\uffff"}
	for _, y := range [][]float64{nil, {0, 0, 0}, {0.5, 0.5, 0.5}, {-1, math.NaN(), 1e-300}, {1, 1e100, math.Inf(1)}, {1, 1, 1 + 1e-15}} {
		for _, logarithmic := range []bool{false, true} {
			figure.Panels = append(figure.Panels, Panel{Title: "\x1b", XLabel: "\x00", YLabel: "\x0c", LogX: logarithmic, LogY: logarithmic, Series: []Series{
				{Name: "</svg>\x02", X: x, Y: y, Low: y, High: y}, {X: x, Y: y, Low: x, High: y, Style: Points},
			}})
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
		if ticks := logTicks(r[0], r[1]); len(ticks) < 2 || len(ticks) > 9 {
			t.Errorf("from %g to %g: %v", r[0], r[1], ticks)
		}
	}
}
