package network

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/twolayer"
	"github.com/margincheck/margincheck/model"
)

// maxLevels limits the values of the output at which a line is cut.
const maxLevels = 2000

// averager takes means over z ~ N(0, I). It integrates along parallel lines in the direction in which
// the output changes fastest, where it finds every jump, and then across the lines.
type averager struct {
	*twolayer.Student
	grid
	integrand
	activation      model.Activation
	piecewiseLinear bool
	layout          layout

	// The frame is an orthonormal basis of z, whose first vector is the direction of the lines.
	frame   *mat.Dense
	hRates  [][]float64 // of h along each vector of the frame
	inverse [][]float64 // the rows of L⁻¹ diag(a), up to the diagonal
	alphas  []float64   // the rate of α along each
	line    line
	cuts    []float64
	c, step []float64 // L⁻¹(aₖσ′(hₖ)) at a node, and the integral of Ac along the line
	work    int64
	err     error
}

func newAverager(s *twolayer.Student, activation model.Activation, g grid) averager {
	units := s.Units()
	vector := func() []float64 { return make([]float64, units) }
	a := averager{
		Student: s, grid: g, activation: activation, layout: newLayout(units),
		piecewiseLinear: activation == model.ReLU || activation == model.Linear,
		frame:           mat.NewDense(units, units, nil),
		alphas:          vector(), line: line{h: vector()}, c: vector(), step: vector(),
	}
	for i := range units {
		a.hRates, a.inverse = append(a.hRates, vector()), append(a.inverse, vector()[:i+1])
	}
	return a
}

// grid is the resolution of an average.
type grid struct {
	tolerance     float64
	rule          numeric.GaussRule // for each piece of a line
	width, cutoff float64           // of a panel, and of |ξ|
	tilt          float64           // turns the lines, so that a second solution makes other errors
	points        *mat.Dense        // across the lines, for three units or more
}

// integrand is what the mean is taken of, at one state.
type integrand struct {
	state     model.State
	eta, flip float64
	gain      model.Rule
	policy    model.Policy
	reach     float64   // the policy is 0 where |f| exceeds it
	levels    []float64 // the values of f at which the integrands are not smooth, in order

	// The myopic oracle takes the place of the policy, and queries where ŷα < oracleBound.
	oracle      bool
	oracleBound float64
}

// layout says where each mean is stored: X = ⟨A c zᵀ⟩ by rows from 0, with z in the frame,
// then b = ⟨B c⟩, the lower triangle of ⟨D c cᵀ⟩ by rows, and three numbers.
type layout struct{ b, square, queried, missed, mass, size int }

func newLayout(units int) layout {
	square := units*units + units
	queried := square + units*(units+1)/2
	return layout{units * units, square, queried, queried + 1, queried + 2, queried + 3}
}

// average returns the means, each to about this absolute tolerance if there are two units.
func (a *averager) average(tolerance float64) ([]float64, error) {
	a.err = nil
	a.chooseFrame()
	a.invertRoot()
	sums := make([]float64, a.layout.size)
	a.acrossLines(sums, tolerance)
	floats.Scale(1/sums[a.layout.mass], sums) // So that a policy that buys every label has Q = t exactly.
	return sums, a.err
}

// chooseFrame reflects the axes so that the first lies along the gradient of a·h (Householder).
// The frame changes continuously with the state, as the ODE solver needs.
func (a *averager) chooseFrame() {
	units := a.Units()
	normal, axis := make([]float64, units), make([]float64, units)
	for j := range units {
		axis[j] = 1
		a.Colour(a.c, axis)
		normal[j], axis[j] = floats.Dot(a.Readout, a.c), 0
	}
	floats.Scale(math.Copysign(1/floats.Norm(normal, 2), a.Readout[0]), normal)
	normal[0]++
	normal[units-1] += a.tilt
	vector := mat.NewVecDense(units, normal)
	a.frame.Outer(-2/mat.Dot(vector, vector), vector, vector)
	for j := range units {
		a.frame.Set(j, j, a.frame.At(j, j)+1)
		a.alphas[j] = a.Colour(a.hRates[j], a.frame.RawRowView(j))
	}
	a.line.hRate, a.line.alphaRate = a.hRates[0], a.alphas[0]
}

func (a *averager) invertRoot() {
	for j, readout := range a.Readout {
		clear(a.c)
		a.c[j] = readout
		a.Whiten(a.c, a.c)
		for i := j; i < len(a.c); i++ {
			a.inverse[i][j] = a.c[i]
		}
	}
}

// addLine adds, with a weight, the integrals along the line with these other coordinates.
func (a *averager) addLine(sums, across []float64, weight float64) {
	clear(a.line.h)
	for j, z := range across {
		floats.AddScaled(a.line.h, z, a.hRates[j+1])
	}
	a.line.alpha = floats.Dot(across, a.alphas[1:])
	clear(a.step)
	a.eachPiece(func(from, to float64) { a.addPiece(sums, from, to, weight) })
	for i, step := range a.step {
		floats.AddScaled(sums[i*a.Units()+1:][:len(across)], step, across)
	}
}

// addPiece adds the integrals over a piece of the line, on which the prediction ŷ is constant.
func (a *averager) addPiece(sums []float64, from, to, weight float64) {
	middle := a.probe((from + to) / 2)
	prediction := 2*numeric.Indicator(middle.f > 0) - 1
	queries := math.Abs(middle.f) <= a.reach
	if a.oracle {
		queries = prediction*(a.line.alpha+middle.xi*a.line.alphaRate) < a.oracleBound
	}
	for j, node := range a.rule.Nodes {
		xi := from + node*(to-from)
		density, _ := numeric.RoughNormal(xi)
		mass := weight * a.rule.Weights[j] * (to - from) * density
		alphaDensity, tail := numeric.RoughNormal(prediction * (a.line.alpha + xi*a.line.alphaRate))
		wrong := a.flip + (1-2*a.flip)*tail // the chance that the label is not ŷ
		var prob float64
		if queries {
			prob = a.addQuery(sums, xi, mass, prediction, wrong, alphaDensity)
		}
		sums[a.layout.mass] += mass
		sums[a.layout.queried] += mass * prob
		sums[a.layout.missed] += mass * (1 - prob) * wrong
	}
}

// addQuery adds the moments of the step at one node, and returns the chance of a query there.
func (a *averager) addQuery(sums []float64, xi, mass, prediction, wrong, alphaDensity float64) (prob float64) {
	a.work++
	var f float64
	c := a.c
	for k, readout := range a.Readout {
		value, slope := a.Unit(a.line.h[k] + xi*a.line.hRate[k])
		f += readout * value
		c[k] = slope
	}
	prob = 1
	if !a.oracle {
		prob = a.policy.Prob(a.state, f)
	}
	if !(0 <= prob && prob <= 1) {
		a.err = &model.ProbError{T: a.state.T, Margin: f, Prob: prob}
	}
	if !(prob > 0) {
		return 0
	}
	// Forming c at each node, and not after the mean, keeps the digits of nearly equal units.
	for i, row := range slices.Backward(a.inverse) {
		var sum float64
		for j, entry := range row {
			sum += entry * c[j]
		}
		c[i] = sum
	}
	ifRight, ifWrong := a.eta*a.gain.Gain(math.Abs(f)), a.eta*a.gain.Gain(-math.Abs(f))
	mass *= prob
	mean := mass * prediction * (ifRight*(1-wrong) - ifWrong*wrong)            // A
	alongTeacher := mass * (1 - 2*a.flip) * alphaDensity * (ifRight + ifWrong) // B
	square := mass * (ifRight*ifRight*(1-wrong) + ifWrong*ifWrong*wrong)       // D
	b, squares := sums[a.layout.b:], sums[a.layout.square:]
	for i, ci := range c {
		a.step[i] += mean * ci
		sums[i*len(c)] += mean * xi * ci
		b[i] += alongTeacher * ci
		scaled, row := square*ci, squares[:i+1]
		for j := range row {
			row[j] += scaled * c[j]
		}
		squares = squares[i+1:]
	}
	return prob
}

// setLevels takes the sizes of the output at which the policy or the gain is not smooth, and a bound on |f|.
func (a *averager) setLevels(edges []float64, largest float64) {
	a.levels = append(a.levels[:0], 0)
	for _, edge := range append(edges, a.reach) {
		if math.Abs(edge) < largest && math.Abs(edge) <= a.reach {
			a.levels = append(a.levels, edge, -edge)
		}
	}
	slices.Sort(a.levels)
	smooth := func(f float64) float64 {
		right, wrong := a.eta*a.gain.Gain(math.Abs(f)), a.eta*a.gain.Gain(-math.Abs(f))
		if a.oracle {
			return right + 2*wrong
		}
		return a.policy.Prob(a.state, f) * (1 + right + 2*wrong)
	}
	// A power of two keeps the levels the same from one state to the next.
	top := min(math.Exp2(math.Ceil(math.Log2(largest))), a.reach)
	ends := slices.Compact(slices.Concat([]float64{-top}, a.levels, []float64{top}))
	for i, to := range ends[1:] {
		a.levels = a.appendSmoothLevels(a.levels, smooth, ends[i], to)
	}
	slices.Sort(a.levels)
	a.levels = slices.Compact(a.levels)
}
