package theory

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
	"github.com/margincheck/margincheck/theory/internal/teacher"
)

// Bias predicts how far the mean of runs lies from the limit, at increasing times. It returns b in
//
//	mean = limit + b/d + O(1/d²),
//
// for times that are whole numbers of steps. One step changes the state by ξ/d, with E ξ = F + F₁/d. With the
// Jacobian J and the Hessian H of the drift F, and the covariance Σ of [Fluctuations], b = c − F/2, where
//
//	dc/dt = J (c − F/2) + ½ Σ:H + F₁,   c(0) = F(0)/2.
//
// This is the refined mean field of Gast and Van Houdt, with F₁ and the error of Euler's method added.
//
// The result is NaN from the first jump of the drift, and wherever that of [Fluctuations] is.
// [AtDimension] covers jumps in time too. Inputs that are not isotropic get [model.ErrNoAnswer].
func Bias(ctx context.Context, p model.Problem, times []float64) ([]model.Point, error) {
	return Options{}.Bias(ctx, p, times)
}

// Bias is [Bias] with these options.
func (o Options) Bias(ctx context.Context, p model.Problem, times []float64) ([]model.Point, error) {
	const name = "the 1/d term of the mean"
	c, err := o.covarianceODE(p, times, name)
	if err != nil {
		return nil, err
	}
	sys, ok := c.System.(*teacher.System)
	if !ok || p.Spectrum != nil {
		return nil, fail.NoAnswer("%s needs a teacher with isotropic inputs", name)
	}
	b := &biasODE{covarianceODE: c, isotropic: sys, nextOrder: make([]float64, c.size)}
	equation := c.equation()
	equation.F, equation.Tolerance, equation.Cross = b.rates, b.setTolerances, b.crossKink

	// The solution stops at each output time, and after that at each jump of the same time.
	stops := slices.Clone(times)
	for t := 0.0; t < c.horizon; t = margin.NextJump(p, t) {
		if len(stops) > len(times)+margin.MaxJumps {
			return nil, fail.NoAnswer("%s covers at most %d jumps in time", name, margin.MaxJumps)
		}
		stops = append(stops, t)
	}
	slices.Sort(stops)
	var result []model.Point
	var failure error
	start := append(c.start(), make([]float64, c.size)...)
	err = c.follow(ctx, equation, start, stops, func(i int, y []float64) {
		t := stops[i]
		if len(result) < len(times) && times[len(result)] == t {
			point, err := b.measure(t, y)
			result, failure = append(result, point), cmp.Or(failure, err)
		} else if !math.IsNaN(y[len(y)-1]) {
			failure = cmp.Or(failure, b.crossJump(t, y))
		}
	})
	if err := cmp.Or(err, failure); err != nil {
		return nil, err
	}
	return result, nil
}

// biasODE has the coordinates of a covarianceODE, followed by c.
type biasODE struct {
	*covarianceODE
	isotropic *teacher.System
	unknown   bool // the drift has jumped at a time, and d is not given

	// What does not depend on Σ or c, at the last point.
	expanded  []float64 // that point
	hessian   []curvature
	nextOrder []float64 // F₁
}

func (b *biasODE) shift(y []float64) []float64 { return y[len(y)-b.size:] }

func (b *biasODE) setTolerances(y, dst []float64) {
	b.covarianceODE.setTolerances(y, dst)
	const tolerance = 1e-6 // Second differences leave little more.
	for i, scale := range b.scales(y) {
		b.shift(dst)[i] = tolerance * (math.Abs(b.shift(y)[i]) + math.Abs(b.sigma(y).At(i, i))/scale + scale/10)
	}
}

func (b *biasODE) rates(t float64, y, dy []float64) error {
	if err := b.covarianceODE.rates(t, y, dy); err != nil {
		return err
	}
	if !slices.Equal(b.expanded, b.point) {
		b.expanded = b.expanded[:0]
		if err := b.isotropic.NextOrder(b.nextOrder, b.source, b.drift); err != nil {
			return err
		}
		if err := b.setHessian(t, y[:b.size], b.sigma(y)); err != nil {
			return err
		}
		b.expanded = append(b.expanded, b.point...)
	}
	bias := floats.AddScaledTo(make([]float64, b.size), b.shift(y), -0.5, b.drift)
	change := floats.AddTo(b.shift(dy), b.jacobian.Times(bias), b.nextOrder)
	for _, h := range b.hessian {
		floats.AddScaled(change, b.sigma(y).At(h.i, h.j), h.term)
	}
	return nil
}

// crossKink carries c over a switch at which only J jumps. There H holds a
// delta function, whose integral in time adds ½ (J⁺ − J⁻) Σ∇g/ġ.
func (b *biasODE) crossKink(at ode.Crossing) error {
	if driftJumps(at, b.size) {
		return &ode.StallError{T: at.T}
	}
	if !b.scattered(at.Y) {
		return nil
	}
	normal, err := b.switchNormal(at)
	if err != nil {
		return err
	}
	spread, step := b.sigma(at.Y).Times(normal), 1e-9*at.T
	for _, side := range [...]float64{-1, 1} {
		y := floats.AddScaledTo(make([]float64, b.size), at.Y[:b.size], side*step, at.Before[:b.size])
		if err := b.prepare(at.T+side*step, y); err != nil {
			return err
		}
		floats.AddScaled(b.shift(at.Y), side/2, b.jacobian.Times(spread))
	}
	return nil
}

// driftsAt returns F at one point y and several times.
func (b *biasODE) driftsAt(y []float64, times ...float64) (drifts [][]float64, _ error) {
	for _, t := range times {
		drifts = append(drifts, make([]float64, b.size))
		if err := b.Drift(t, y[:b.size], drifts[len(drifts)-1]); err != nil {
			return nil, err
		}
	}
	return drifts, nil
}

// crossJump carries c over a jump from F⁻ to F⁺ at time t. A run keeps F⁻ until its next
// step, which comes δ/d later, so b grows by δ (F⁻ − F⁺). At t = 0 it also sets c(0).
func (b *biasODE) crossJump(t float64, y []float64) error {
	d := float64(max(b.d, 1))
	step, delay := t, math.Ceil(t*d)-t*d
	onStep := math.Abs(t*d-math.Round(t*d)) < 1e-6
	if onStep {
		step, delay = math.Round(t*d)/d, 0
	}
	drifts, err := b.driftsAt(y, math.Nextafter(t, 0), math.Nextafter(t, math.Inf(1)), step)
	if err != nil {
		return err
	}
	before, after := drifts[0], drifts[1]
	if t == 0 {
		floats.ScaleTo(b.shift(y), 0.5, before)
	}
	if !driftJumps(ode.Crossing{T: t, Before: before, After: after}, b.size) {
		return nil
	}
	b.unknown = b.unknown || b.d == 0 && t > 0
	if onStep && floats.Distance(drifts[2], before, 1) < floats.Distance(drifts[2], after, 1) {
		delay = 1 // That step is the last of F⁻.
	}
	floats.AddScaled(b.shift(y), delay-0.5, floats.SubTo(before, before, after))
	return nil
}

// measure returns the bias of each quantity g, which is ∇g·b + ½ Σ:∇²g.
func (b *biasODE) measure(t float64, y []float64) (model.Point, error) {
	point := model.Point{T: t}
	if b.unknown || math.IsNaN(y[len(y)-1]) {
		return unknownPoint(b.problem, t), nil
	}
	if t == 0 {
		return point, nil
	}
	x := y[:b.size]
	drifts, err := b.driftsAt(x, math.Nextafter(t, 0))
	if err != nil {
		return point, err
	}
	bias := floats.AddScaledTo(drifts[0], b.shift(y), -0.5, drifts[0])
	const h = 1e-5
	for _, q := range b.problem.Quantities() {
		sum := floats.Dot(b.Gradient(q, t, x), bias)
		for i := range x {
			up, down := slices.Clone(x), slices.Clone(x)
			up[i], down[i] = x[i]+h, x[i]-h
			change := floats.SubTo(up, b.Gradient(q, t, up), b.Gradient(q, t, down))
			sum += b.sigma(y).Times(change)[i] / (4 * h)
		}
		point.Set(q, sum)
	}
	return point, nil
}

func unknownPoint(p model.Problem, t float64) model.Point {
	point := model.Point{T: t}
	for _, q := range p.Quantities() {
		point.Set(q, math.NaN())
	}
	return point
}
