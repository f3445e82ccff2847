package asymptotics

import (
	"cmp"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// strip holds the queried samples, |a| < z, where a is the signed margin in units of
// its own uncertainty: ω/√q = a·width, and width = S/cos θ. The gain there is g(sa),
// with the scale s = √q·width.
type strip struct {
	flips
	rule  model.Rule
	z     float64 // +Inf if every label is bought
	width float64 // 0 stands for the limit θ → 0 without probit noise
	err   error   // the first failure of a quadrature or a root
}

// farthest is where φ underflows.
const farthest = 40

// mean returns ∫ 2φ(a·width) f(a, g(sa)) da over the strip.
func (st *strip) mean(s float64, f func(a, gain float64) float64) float64 {
	end := min(st.z, farthest/st.width)
	breaks := []float64{-end, 0, end}
	for _, a := range [...]float64{8, farthest / s} { // Beyond these L and g are flat.
		if a < end {
			breaks = append(breaks, -a, a)
		}
	}
	slices.Sort(breaks)
	return st.integral(func(a float64) float64 {
		return 2 * numeric.NormalPDF(a*st.width) * f(a, st.rule.Gain(s*a))
	}, slices.Compact(breaks)...)
}

func (st *strip) integral(f func(float64) float64, breaks ...float64) float64 {
	const tolerance = 1e-13
	return st.keep(numeric.Integral(f, tolerance, breaks...))
}

func (st *strip) keep(value float64, err error) float64 {
	st.err = cmp.Or(st.err, err)
	return value
}

// pull returns the mean of g kφ, with which the steps turn the student towards the teacher.
func (st *strip) pull(s float64) float64 {
	return st.clean() * st.mean(s, func(a, gain float64) float64 { return gain * numeric.NormalPDF(a) })
}

// scatter returns the mean of g²L, with which they turn it away at random.
func (st *strip) scatter(s float64) float64 {
	return st.mean(s, func(a, gain float64) float64 { return gain * gain * st.likelihood(a) })
}

// balance returns the scale of a bounded gain at which the angle rests,
//
//	2 s χ pull = η scatter,
//
// where χ = sin²θ/S² is the student's own share of the uncertainty in a label.
func (st *strip) balance(eta, share float64) float64 {
	resting := func(s float64) float64 { return eta * st.scatter(s) / (2 * share * st.pull(s)) }
	return st.keep(rootNear(func(s float64) float64 { return s - resting(s) }, resting(eta/share)))
}

// push returns the mean of g (aL + χkφ). Where the angle rests, d ln q/dt = 2η width³ push/s − 2γ.
func (st *strip) push(s, share float64) float64 {
	return st.mean(s, func(a, gain float64) float64 {
		return gain * (a*st.likelihood(a) + share*st.clean()*numeric.NormalPDF(a))
	})
}
