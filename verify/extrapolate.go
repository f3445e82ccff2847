package verify

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/num/stats"
)

// With no limit to compare, a spread or a bias counts as falling if it falls faster than d^fallingSlope.
const fallingSlope = -0.2

// checkExtrapolation tests that runs with no predicted limit concentrate, and finds the limit of their mean.
func (s series) checkExtrapolation(order *Order) Check {
	s.rows = s.rows[len(s.rows)-3:]
	first, last, gap := s.rows[0], s.last(), s.resolution*s.Scale
	c := Check{
		Name: "concentration of " + s.label(), OneSided: true, Statistical: true,
		Reason: "half the width of the 95% interval must be within the resolution",
	}
	top := s
	top.rows = s.rows[1:]
	slope := stats.Estimate{Value: math.Inf(-1)} // Runs that do not differ have concentrated already.
	if top.varies() {
		slope = top.slopeOf(spreadOf)
		order.setSlope(slope)
	}
	falls := slope.Value+s.z*slope.SE < fallingSlope
	if s.varies() && slope.Value < fallingSlope { // The last dimension may have too few runs to show it alone.
		overall := s.slopeOf(spreadOf)
		falls = falls || overall.Value+s.z*overall.SE < fallingSlope
	}
	if slope.Value-s.z*slope.SE > slowestSlope {
		c.Got, c.Want, c.Reason = slope.Value, slowestSlope, fmt.Sprintf("%.1f standard errors of the slope", s.z)
		c.markUnresolved(fmt.Sprintf("the runs do not concentrate: their spread goes as d^%.2f", slope.Value))
		// Only a level spread fails. One that still changes may be passing from one regime to another.
		change := math.Log(last.SD/first.SD) / math.Log(float64(last.D)/float64(first.D))
		if last.SD > gap && max(math.Abs(change), slope.Value) < -slowestSlope {
			c.Tolerance, c.Verdict = s.z*slope.SE, Fail
		}
		return c
	}

	fit, moving := s.extrapolate()
	if moving && fit.systematic > gap {
		c.markUnresolved(fmt.Sprintf("its mean does not settle, but goes %.4g, %.4g, %.4g as d grows; "+
			"larger dimensions may show a limit", first.Mean, s.rows[1].Mean, last.Mean))
		return c
	}
	s.setExtrapolated(order, fit)
	half := order.ExtrapolatedHigh - fit.Value
	c.Got, c.Tolerance, order.Reached = half, gap, half/s.Scale
	switch noise := half - fit.systematic; {
	case !falls:
		c.markUnresolved("its spread is not yet seen to fall with d; more runs or larger dimensions would settle it")
	case fit.systematic > max(gap-noise, noise):
		c.markUnresolved("its interval is wider than the resolution; larger dimensions would settle it")
	case half > gap:
		c.markUnresolved("its interval is wider than the resolution; " + evidence.RunsAdvice(s.runs, half, gap))
	default:
		c.Verdict = Pass
	}
	return c
}

// extrapolate fits mean = a + b d^(−1/2) + c/d through three rows, and returns a. Its systematic
// error is the distance to the a of a + b/d + c/d² and, if the mean moves more slowly than
// either law, to that of a + b d^α. The mean is still moving if α > fallingSlope.
func (s series) extrapolate() (fit intercept, moving bool) {
	var d, inverse, root, mean, se []float64
	for _, r := range s.rows {
		x := float64(r.D)
		d, inverse, root = append(d, x), append(inverse, 1/x), append(root, 1/math.Sqrt(x))
		mean, se = append(mean, r.Mean), append(se, r.SE+1e-12*(math.Abs(r.Mean)+1))
	}
	weights := stats.PolynomialWeights(root, se, 2, 0)
	fit.Estimate = stats.Combine(weights, mean, se)
	fit.systematic = math.Abs(stats.Coefficient(inverse, mean, se, 2, 0).Value - fit.Value)
	var rounding float64
	for i, w := range weights {
		rounding += math.Abs(w) * s.Rounding * inverse[i]
	}
	// For a bias d^α, ratio is the second step of the mean over the first, and rest is what is still to come.
	first, second := mean[1]-mean[0], mean[2]-mean[1]
	ratio := func(alpha float64) float64 {
		return (math.Pow(d[2], alpha) - math.Pow(d[1], alpha)) / (math.Pow(d[1], alpha) - math.Pow(d[0], alpha))
	}
	rest := func(alpha float64) float64 { return second / (math.Pow(d[1]/d[2], alpha) - 1) }
	switch {
	case math.Abs(second) <= s.z*math.Hypot(se[1], se[2])+rounding:
	case math.Abs(second) > ratio(fallingSlope)*math.Abs(first):
		toCome := rest(fallingSlope)
		fit.systematic, moving = max(fit.systematic, math.Abs(mean[2]+toCome-fit.Value), math.Abs(toCome)), true
	case second/first > ratio(lawSlope):
		fit.systematic = max(fit.systematic, math.Abs(mean[2]+rest(stats.RiseExponent(d, mean))-fit.Value))
	}
	// No law is exact, so a tenth of the way from the last mean is in doubt too.
	fit.systematic += rounding + math.Abs(fit.Value-mean[2])/10
	return fit, moving
}
