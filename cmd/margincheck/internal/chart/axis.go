package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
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
		axis.Max *= 1 + math.Pi*1e-12 // No point is then at the midpoint.
		axis.Scale, axis.Tick.Marker = logScale{}, plot.TickerFunc(logTicks)
	}
}

// logScale has the midpoint of its range in the middle. gonum makes room for an
// axis's label there, and would otherwise leave a gap above the panel.
type logScale struct{}

func (logScale) Normalize(lo, hi, x float64) float64 {
	if x == 0.5*(lo+hi) {
		return 0.5
	}
	return plot.LogScale{}.Normalize(lo, hi, x)
}

// thinLabels keeps as many of a horizontal axis's labels as fit its length.
func thinLabels(axis *plot.Axis, length vg.Length) {
	ticks := axis.Tick.Marker.Ticks(axis.Min, axis.Max)
	var widest vg.Length
	var labels []*string
	for i, tick := range ticks {
		if !tick.IsMinor() {
			widest = max(widest, axis.Tick.Label.Width(tick.Label+" "))
			labels = append(labels, &ticks[i].Label)
		}
	}
	stride := max(int(math.Ceil(float64(widest/length)*float64(len(labels)))), 1)
	for i, label := range labels {
		if i%stride != 0 {
			*label = ""
		}
	}
	axis.Tick.Marker = plot.ConstantTicks(ticks)
}

func linearTicks(lo, hi float64) (ticks []plot.Tick) {
	const most = 6
	step := math.Pow(10, math.Floor(math.Log10((hi-lo)/most)))
	for _, factor := range []float64{2, 2.5, 2} { // 1, 2, 5, 10
		if (hi-lo)/step > most {
			step *= factor
		}
	}
	var values []float64
	for k := math.Ceil(lo/step - 1e-9); k*step <= hi+1e-9*step; k++ {
		values = append(values, k*step)
	}
	ticks = labelled(values, false)
	for i := range ticks {
		ticks[i].Value = min(max(ticks[i].Value, lo), hi)
	}
	return ticks
}

func logTicks(lo, hi float64) []plot.Tick {
	decades := math.Log10(hi / lo)
	if decades < 0.7 {
		return linearTicks(lo, hi)
	}
	labels := []float64{1}
	if decades < 2.5 {
		labels = []float64{1, 2, 5}
	}
	var values []float64
	var minor []plot.Tick
	stride := math.Ceil(decades / 7)
	for power := math.Floor(math.Log10(lo)/stride) * stride; power <= math.Log10(hi)+1e-9; power += stride {
		for multiple := 1.0; multiple < 10; multiple++ {
			switch value := multiple * math.Pow10(int(power)); {
			case value < lo || value > hi:
			case slices.Contains(labels, multiple):
				values = append(values, value)
			case decades < 5:
				minor = append(minor, plot.Tick{Value: value})
			}
		}
	}
	return append(labelled(values, len(labels) == 1), minor...)
}

// labelled gives all ticks of an axis one style: powers of ten if that is asked
// for or any needs it, and otherwise decimals.
func labelled(values []float64, powers bool) (ticks []plot.Tick) {
	extreme := func(x float64) bool { return x != 0 && (math.Abs(x) < 1e-4 || math.Abs(x) >= 1e5) }
	powers = powers || slices.ContainsFunc(values, extreme)
	for _, x := range values {
		label := strconv.FormatFloat(x+0, 'g', 11, 64)
		if powers && x != 0 {
			mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', 10, 64), "e")
			power, _ := strconv.Atoi(exponent)
			mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
			label = strings.TrimPrefix(mantissa+"×10", "1×") + superscript(power)
		}
		ticks = append(ticks, plot.Tick{Value: x, Label: strings.Replace(label, "-", "−", 1)})
	}
	return ticks
}

func superscript(n int) string {
	raise := func(r rune) rune { return []rune(superscripts)[strings.IndexRune("0123456789+-", r)] }
	return strings.Map(raise, strconv.Itoa(n))
}
