package network

import (
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// line is the set of z with one free coordinate ξ. Along it the preactivations and α are affine:
// hₖ = h[k] + ξ·hRate[k], and α = alpha + ξ·alphaRate.
type line struct {
	h, hRate         []float64
	alpha, alphaRate float64
}

// probe is the output f and its derivative at one ξ.
type probe struct{ xi, f, slope float64 }

func (a *averager) probe(xi float64) probe {
	a.work++
	at := probe{xi: xi}
	for k, readout := range a.Readout {
		value, slope := a.Unit(a.line.h[k] + xi*a.line.hRate[k])
		at.f += readout * value
		at.slope += readout * slope * a.line.hRate[k]
	}
	return at
}

// eachPiece cuts the line into pieces on which the integrands are smooth, and passes their ends to use.
func (a *averager) eachPiece(use func(from, to float64)) {
	for from := a.probe(-a.cutoff); from.xi < a.cutoff; {
		to := a.probe(a.panelEnd(from.xi))
		a.cuts = append(a.cuts[:0], from.xi, to.xi)
		a.cutAtLevels(from, to, maxHalvings)
		if a.oracle {
			for _, alpha := range [...]float64{-a.oracleBound, a.oracleBound} {
				if xi := (alpha - a.line.alpha) / a.line.alphaRate; from.xi < xi && xi < to.xi {
					a.cuts = append(a.cuts, xi)
				}
			}
		}
		slices.Sort(a.cuts)
		for i, end := range a.cuts[1:] {
			use(a.cuts[i], end)
		}
		from = to
	}
}

// panelEnd returns the end of a panel from ξ, in which neither α nor a preactivation moves far while it is near 0.
func (a *averager) panelEnd(xi float64) float64 {
	end := min(xi+a.width, a.cutoff, resolved(xi, a.line.alpha, a.line.alphaRate, a.width))
	for k, h := range a.line.h {
		switch rate := a.line.hRate[k]; a.activation {
		case model.Linear:
		case model.ReLU:
			if kink := -h / rate; kink > xi {
				end = min(end, kink)
			}
		case model.Tanh: // Its poles are near the real axis, and it saturates more slowly than Φ.
			end = min(end, resolved(xi, 0.6*h, 0.6*rate, 0.4*a.width))
		default:
			end = min(end, resolved(xi, h, rate, a.width))
		}
	}
	return end
}

// resolved returns how far a panel may reach from ξ, if start + ξ·rate may move by at most step
// while it is within 6 of 0.
func resolved(xi, start, rate, step float64) float64 {
	const flat = 6
	if rate < 0 {
		start, rate = -start, -rate
	}
	value := start + xi*rate
	if value >= flat || rate == 0 {
		return math.Inf(1)
	}
	return max(xi+max(step, -flat-value)/rate, math.Nextafter(xi, math.Inf(1)))
}

// maxHalvings is the depth to which a panel is searched for a turn of f.
const maxHalvings = 16

// cutAtLevels adds the ξ at which f crosses a level. Where f may turn near a level, it halves the interval:
// the two ends alone would hide a pair of crossings.
func (a *averager) cutAtLevels(from, to probe, halvings int) {
	low, high := min(from.f, to.f), max(from.f, to.f)
	swing := (to.xi - from.xi) * (math.Abs(from.slope) + math.Abs(to.slope))
	rise := to.f - from.f
	// A cubic with these ends is monotone (Fritsch and Carlson, 1980).
	monotone := from.slope*rise >= 0 && to.slope*rise >= 0 && swing <= 3*math.Abs(rise)
	if !monotone && !a.piecewiseLinear && halvings > 0 && swing > a.tolerance/10 &&
		len(a.levelsWithin(low-swing, high+swing)) > 0 {
		middle := a.probe((from.xi + to.xi) / 2)
		a.cutAtLevels(from, middle, halvings-1)
		a.cutAtLevels(middle, to, halvings-1)
		return
	}
	for _, level := range a.levelsWithin(low, high) {
		a.cuts = append(a.cuts, a.crossing(from, to, level))
	}
}

// levelsWithin returns the levels from low up to, but not including, high.
func (a *averager) levelsWithin(low, high float64) []float64 {
	first, _ := slices.BinarySearch(a.levels, low)
	last := first
	for last < len(a.levels) && a.levels[last] < high {
		last++
	}
	return a.levels[first:last]
}

// crossing returns the ξ at which f equals a level that the two probes bracket, by Newton's method with bisection.
func (a *averager) crossing(from, to probe, level float64) float64 {
	xi := from.xi + (to.xi-from.xi)*(level-from.f)/(to.f-from.f)
	if a.piecewiseLinear {
		return xi
	}
	for previous := math.Inf(1); to.xi-from.xi > a.tolerance; {
		at := a.probe(xi)
		if (at.f > level) == (from.f > level) {
			from = at
		} else {
			to = at
		}
		step := (level - at.f) / at.slope
		switch next := xi + step; {
		case !(from.xi <= next && next <= to.xi && math.Abs(step) < previous/2):
			xi = (from.xi + to.xi) / 2
		case step*step < a.tolerance/10: // The error of the next point is about the square of this step.
			return next
		default:
			xi = next
		}
		previous = math.Abs(step)
	}
	return xi
}

// appendSmoothLevels appends the levels between from and to that let a Gauss rule integrate
// a function of the output alone, such as a smooth policy or gain, between each two of them.
func (a *averager) appendSmoothLevels(levels []float64, f func(float64) float64, from, to float64) []float64 {
	const maxDepth = 24
	var split func(from, to, whole float64, depth int)
	split = func(from, to, whole float64, depth int) {
		middle := (from + to) / 2
		left, right := gauss(a.rule, f, from, middle), gauss(a.rule, f, middle, to)
		if depth > 0 && len(levels) < maxLevels &&
			math.Abs(left+right-whole) > 10*a.tolerance*max(math.Abs(whole), to-from) {
			split(from, middle, left, depth-1)
			levels = append(levels, middle)
			split(middle, to, right, depth-1)
		}
	}
	split(from, to, gauss(a.rule, f, from, to), maxDepth)
	return levels
}

func gauss(rule numeric.GaussRule, f func(float64) float64, from, to float64) (integral float64) {
	for j, node := range rule.Nodes {
		integral += rule.Weights[j] * f(from+node*(to-from))
	}
	return integral * (to - from)
}
