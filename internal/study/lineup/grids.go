package lineup

import (
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/gonum/floats"
)

// choice is one point of a grid.
type choice struct {
	text   string
	atEdge bool
}

// grid returns the choices of a policy named without its parameter, or nil.
func (b *builder) grid(name string) []choice {
	scale := math.Sqrt(b.problem.Q0) // of the margin
	if name == "band" {
		return bands(scale)
	}
	values := gridValues(name, scale, b.setting.Horizon)
	var choices []choice
	for i, value := range values {
		choices = append(choices, choice{name + ":" + rounded(value), i == 0 || i == len(values)-1})
	}
	return choices
}

func gridValues(name string, scale, horizon float64) []float64 {
	switch name {
	case "random":
		return append([]float64{0}, geometric(0.005, 1, 20)...)
	case "first":
		return geometric(0.005*horizon, horizon, 20)
	case "inner":
		return geometric(0.01*scale, 10*scale, 30)
	case "k-over-t":
		return geometric(0.01*scale, 100*scale, 30)
	case "cesa-bianchi":
		return geometric(0.001*scale, 100*scale, 25)
	case "exp":
		return geometric(0.01/scale, 100/scale, 25)
	case "adaptive-b":
		return geometric(0.0001*scale, 30*scale, 25)
	case "halving":
		return []float64{1, 2, 3, 5, 8, 12, 18, 27, 40, 60, 100}
	case "fixed-uncertainty", "variable-uncertainty", "random-uncertainty", "split":
		return geometric(0.01, 1, 13)
	case "bbq", "bbq-dogma":
		return floats.Span(make([]float64, 19), 0.05, 0.95)
	case "dgs":
		return geometric(1e-6, 1, 19)
	}
	return nil
}

// bands tries each upper end with a few lower ends, given as shares of it.
func bands(scale float64) (choices []choice) {
	highs, shares := geometric(0.01*scale, 10*scale, 10), []float64{0, 0.1, 0.3}
	for i, high := range highs {
		for j, share := range shares {
			text := fmt.Sprintf("band:%s,%s", rounded(share*high), rounded(high))
			choices = append(choices, choice{text, i == 0 || i == len(highs)-1 || j == len(shares)-1})
		}
	}
	return choices
}

func geometric(lo, hi float64, n int) []float64 { return floats.LogSpan(make([]float64, n), lo, hi) }

// rounded keeps three digits, so that the name in a table is short and is exactly what ran.
func rounded(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64)
	return strconv.FormatFloat(x, 'g', -1, 64)
}
