// Package timegrid chooses output times for tables and plots.
package timegrid

import (
	"math"
	"slices"
	"strconv"
)

// Logarithmic reports whether a run to this horizon is best seen against ln t.
func Logarithmic(horizon float64) bool { return horizon >= 1000 }

// Readable returns about ten round times that end at a positive horizon.
func Readable(horizon float64) (times []float64) {
	add := func(t float64) {
		t = round(t)
		if t < horizon {
			times = append(times, t)
		}
	}
	if Logarithmic(horizon) {
		for t := 1.0; t < horizon; t *= 10 {
			add(t)
			if horizon <= 1e6 {
				add(3 * t)
			}
		}
		return append(times, horizon)
	}
	step := math.Pow(10, math.Floor(math.Log10(horizon/10)))
	for _, factor := range []float64{2, 2.5, 2} { // 1, 2, 5, 10
		if horizon/step > 12 {
			step *= factor
		}
	}
	for k := 1.0; k*step < horizon; k++ {
		add(k * step)
	}
	return append(times, horizon)
}

// round removes the last bits of a product, so that 3 × 0.1 is 0.3.
func round(t float64) float64 {
	t, _ = strconv.ParseFloat(strconv.FormatFloat(t, 'g', 12, 64), 64)
	return t
}

// Dense returns the given increasing times, with enough others for a smooth curve.
func Dense(times []float64) []float64 { return Filled(times, 150) }

// Filled returns the given increasing times, with this many others spread over their range.
func Filled(times []float64, points int) []float64 {
	const earliest = 0.1
	horizon := times[len(times)-1]
	dense := slices.Clone(times)
	for i := range points {
		share := float64(i) / float64(points)
		if Logarithmic(horizon) {
			dense = append(dense, earliest*math.Pow(horizon/earliest, share))
		} else {
			dense = append(dense, horizon*share)
		}
	}
	slices.Sort(dense)
	return slices.Compact(dense)
}

// Pick returns the values that belong to the wanted times, all of which are in times.
func Pick[T any](values []T, times, wanted []float64) []T {
	picked := make([]T, len(wanted))
	for i, t := range wanted {
		k, _ := slices.BinarySearch(times, t)
		picked[i] = values[k]
	}
	return picked
}
