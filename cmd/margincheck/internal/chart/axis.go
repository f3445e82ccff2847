package chart

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// fitAxis gives an axis a range that is never empty, and readable ticks.
// gonum's own widening of a flat series would cross 0, and panic on a log scale.
func fitAxis(axis *plot.Axis, logarithmic bool) {
	if axis.Min > axis.Max {
		axis.Min, axis.Max = 1, 1
	}
	if size := max(math.Abs(axis.Min), math.Abs(axis.Max)); size == 0 {
		axis.Max = 1
	} else if axis.Max-axis.Min < 1e-9*size {
		axis.Min, axis.Max = axis.Min-size/10, axis.Max+size/10
	}
	axis.Tick.Marker = plot.TickerFunc(linearTicks)
	if logarithmic {
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.TickerFunc(logTicks)
	}
}

func linearTicks(lo, hi float64) (ticks []plot.Tick) {
	const most = 6
	step := math.Pow(10, math.Floor(math.Log10((hi-lo)/most)))
	for _, factor := range []float64{2, 2.5, 2} { // 1, 2, 5, 10
		if (hi-lo)/step > most {
			step *= factor
		}
	}
	for k := math.Ceil(lo/step - 1e-9); k*step <= hi+1e-9*step; k++ {
		ticks = append(ticks, plot.Tick{Value: min(max(k*step, lo), hi), Label: tickLabel(k * step)})
	}
	return ticks
}

func logTicks(lo, hi float64) (ticks []plot.Tick) {
	decades := math.Log10(hi / lo)
	if decades < 0.7 {
		return linearTicks(lo, hi)
	}
	multiples := []float64{1}
	if decades < 2.5 {
		multiples = []float64{1, 2, 5}
	}
	stride := math.Ceil(decades / 7)
	for power := math.Floor(math.Log10(lo)/stride) * stride; power <= math.Log10(hi)+1e-9; power += stride {
		for _, multiple := range multiples {
			if value := multiple * math.Pow10(int(power)); lo <= value && value <= hi {
				ticks = append(ticks, plot.Tick{Value: value, Label: tickLabel(value)})
			}
		}
	}
	return ticks
}

func tickLabel(x float64) string {
	if size := math.Abs(x); size == 0 || 1e-3 <= size && size < 1e5 {
		return strconv.FormatFloat(x+0, 'g', 11, 64)
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', 10, 64), "e")
	power, _ := strconv.Atoi(exponent)
	return strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".") + "e" + strconv.Itoa(power)
}
