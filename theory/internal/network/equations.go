// Package network is the ODE of a two-layer student. Its coordinates are those of [twolayer.Student], (L, w),
// followed by the queries Q and the mistakes M. With k = 1 − 2ρ, α = w·z and P_y = ρ + kΦ(yα), let
//
//	A = η Σ y g(yf) P_y,   B = η k φ(α) Σ g(yf),   D = η² Σ g(yf)² P_y,   c = L⁻¹(aₖσ′(hₖ)),
//
// where the sums are over y = ±1. With ⟨ ⟩ the mean over z weighted by the policy p,
//
//	X = ⟨A c zᵀ⟩,   b = ⟨B c⟩,   N = X − (Xw v²/(1 + v) + v b) wᵀ,
//	Λ = the lower triangle of N + Nᵀ + ⟨D c cᵀ⟩, with its diagonal halved,
//	dL/dt = LΛ,   dw/dt = v (Xw + b) − Λw,   dQ/dt = ⟨1⟩,   dM/dt = E (1 − p) P₋ŷ.
//
// To see it, write a step of the weights as δx/√d. Then dm/dt = E δλ = L v (Xw + b), by Stein's lemma for the
// part of λ that h leaves open. And d(LLᵀ)/dt = E[δ(h − mλ)ᵀ + (h − mλ)δᵀ + δδᵀ] = L (N + Nᵀ + ⟨D c cᵀ⟩) Lᵀ.
package network

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/internal/twolayer"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// covered holds the features of a problem that the equations implement.
const covered = model.TwoLayer | model.Flips | model.VaryingRate | model.StatefulRule

// maxUnits is the largest K whose averages are affordable.
const maxUnits = 8

// LoosestTolerance is the local error of a step at the lowest resolution.
const LoosestTolerance = 1e-5

// Equations is the ODE of one problem, at one resolution. It serves one goroutine.
type Equations struct {
	averager
	problem model.Problem
	learner *margin.Learner
	start   []float64
	edges   []float64
}

// New returns the ODE of a valid problem, at the low resolution that suits a search. [Equations.Replicas] are accurate.
func New(p model.Problem) (*Equations, error) {
	if err := p.Only("the ODE of a network", covered); err != nil {
		return nil, err
	}
	if units := p.Network.Units(); units > maxUnits {
		return nil, fail.Param("units", units, "the ODE covers at most %d units; simulate can run more", maxUnits)
	}
	g := grid{tolerance: LoosestTolerance, rule: numeric.Gauss(5), width: 2, cutoff: 5}
	if across := p.Network.Units() - 1; across > 1 {
		g.points = normalPoints(128, across, 0)
	}
	return newEquations(p, g)
}

func newEquations(p model.Problem, g grid) (*Equations, error) {
	student, err := twolayer.NewStudent(*p.Network)
	if err != nil {
		return nil, err
	}
	e := &Equations{averager: newAverager(student, p.Network.Activation, g), problem: p, learner: margin.NewLearner(p)}
	for i, row := range student.Root {
		e.start = append(append(e.start, row[:i]...), math.Log(row[i]))
	}
	e.start = append(append(e.start, student.Signal...), 0, 0)
	return e, nil
}

// Replicas returns the ODE at the resolutions from whose solutions [Equations.Combine] makes a value and its error.
func (e *Equations) Replicas() (replicas []*Equations) {
	grids := []grid{
		{tolerance: 1e-8, rule: numeric.Gauss(7), width: 1.5, cutoff: 6.5},
		{tolerance: 1e-7, rule: numeric.Gauss(7), width: 1.8, cutoff: 6.2, tilt: 0.4},
	}
	switch across := e.Units() - 1; {
	case across == 0:
		grids[0] = grid{tolerance: 1e-10, rule: numeric.Gauss(9), width: 1.5, cutoff: 7.5}
	case across > 1:
		const solutions, points = 8, 1024
		grids = nil
		for seed := range uint64(solutions) {
			g := e.grid
			g.points = normalPoints(points, across, seed+1)
			grids = append(grids, g)
		}
	}
	for _, g := range grids {
		replica, _ := newEquations(e.problem, g) // New has accepted the start.
		replicas = append(replicas, replica)
	}
	return replicas
}

// Combine takes one quantity from each replica. Of two it returns the finer, and their distance. Of the
// solutions on random points it returns the mean, and three standard errors. Each error includes the tolerance.
func (e *Equations) Combine(values []float64) (value, err float64) {
	if len(values) == 2 {
		return values[0], math.Abs(values[0]-values[1]) + 1e-6*max(math.Abs(values[0]), 1)
	}
	mean, sd := stat.MeanStdDev(values, nil)
	return mean, 3*stat.StdErr(sd, float64(len(values))) + 10*e.tolerance*math.Abs(mean)
}

// Start returns the rows of L, with ln Lₖₖ on the diagonal, and then w, Q and M.
func (e *Equations) Start() []float64 { return slices.Clone(e.start) }

// Displace moves Q, which is all that a policy may read of the coordinates.
func (e *Equations) Displace(y []float64, _, _, queries float64, _ model.Memory) {
	y[len(y)-2] += queries
}

// Work counts the points at which the network has been evaluated.
func (e *Equations) Work() int64 { return e.work }

// load sets the student from the coordinates.
func (e *Equations) load(y []float64) {
	for i, row := range e.Root {
		y = y[copy(row, y):]
		row[i] = math.Exp(row[i])
	}
	copy(e.Signal, y)
}

// State returns what a policy reads: the time, the queries, and m and q of the vector Σ aₖWₖ.
func (e *Equations) State(t float64, y []float64) model.State {
	e.load(y)
	summed := e.c // Lᵀa
	clear(summed)
	for i, row := range e.Root {
		floats.AddScaled(summed[:i+1], e.Readout[i], row)
	}
	m, perp := floats.Dot(summed, e.Signal), floats.Norm(summed, 2)
	return model.State{T: t, Queries: max(y[len(y)-2], 0), Overlap: m, Perp: perp, Norm2: m*m + perp*perp}
}

// Network returns the student at y, as the start of another problem.
func (e *Equations) Network(y []float64) model.Network {
	e.load(y)
	n := *e.problem.Network
	n.Overlaps, n.Gram = e.Overlaps()
	return n
}

// Measure returns the quantities at y. The error is E Φ(−ŷα): the rate of mistakes with no queries and no flips.
func (e *Equations) Measure(t float64, y []float64) model.Point {
	point := e.problem.Measure(e.State(t, y), max(y[len(y)-1], 0))
	e.integrand = integrand{reach: -1, levels: append(e.levels[:0], 0)}
	sums, _ := e.average(e.tolerance) // Only a policy can fail.
	point.Error = sums[e.layout.missed]
	return point
}

// SetTolerances ignores a tolerance below that of the averages, which no step could meet.
func (e *Equations) SetTolerances(dst, y []float64, _, _, _ float64) {
	e.load(y)
	for i, row := range e.Root {
		for j := range i {
			dst[j] = e.tolerance * floats.Norm(row, 2)
		}
		dst[i], dst = e.tolerance, dst[i+1:]
	}
	for k, value := range y[len(y)-len(dst):] {
		dst[k] = e.tolerance * (1 + math.Abs(value))
	}
}

// Equation is explicit, since the drift is too rough for finite differences.
func (e *Equations) Equation() ode.System { return ode.System{F: e.Drift, Explicit: true} }

// Drift sets dy.
func (e *Equations) Drift(t float64, y, dy []float64) error {
	if err := e.prepare(e.State(t, y)); err != nil {
		return err
	}
	// The rates fall as about 1/t, so an absolute tolerance must fall too, as far as the error of one line allows.
	sums, err := e.average(10 * e.tolerance / min(max(1, t/30), 30))
	if err != nil {
		return err
	}
	e.setRates(dy, sums)
	return nil
}

// prepare sets the integrand at a state of the loaded student.
func (e *Equations) prepare(s model.State) error {
	p := &e.problem
	var scale float64 // about the largest root mean square that f can have
	_, gram := e.Overlaps()
	for k, readout := range e.Readout {
		if norm2 := gram[k][k]; !(1/model.MaxNorm2 <= norm2 && norm2 <= model.MaxNorm2) {
			return fmt.Errorf("%w: the squared norm of a unit leaves the range from %.0e to %.0e at t = %.4g; "+
				"try a smaller η or horizon", model.ErrDiverged, 1/model.MaxNorm2, model.MaxNorm2, s.T)
		}
		scale += math.Abs(readout) * math.Sqrt(gram[k][k])
	}
	if err := e.learner.Check(s); err != nil {
		return err
	}
	eta, _ := p.EtaAt(s.T) // Check has seen it.
	e.integrand = integrand{
		state: s, eta: eta, flip: p.Noise.Flip, gain: p.RuleAt(s), policy: p.Policy,
		reach: math.Inf(1), levels: e.levels,
	}
	e.edges = e.edges[:0]
	if myopic, ok := p.Policy.(interface{ MyopicBound() (z, sigma float64) }); ok {
		e.oracle = true
		e.oracleBound, _ = myopic.MyopicBound()
	} else {
		e.edges = margin.Edges(e.edges, p.Policy, s, scale)
		if bounded, ok := p.Policy.(model.Bounded); ok {
			e.reach, _ = bounded.Reach(s)
		}
	}
	largest := 1.5 * e.cutoff * scale
	student := e.learner.At(s)
	for u := student.NextKink(0); u*student.Root < largest; u = student.NextKink(u) {
		e.edges = append(e.edges, u*student.Root)
	}
	e.setLevels(e.edges, largest)
	if len(e.levels) >= maxLevels {
		return margin.TooRough(s.T, numeric.ErrRough)
	}
	return nil
}

// setRates turns the means into the derivatives of the coordinates, as in the package's formulas.
func (e *Equations) setRates(dy, sums []float64) {
	units, v := e.Units(), e.Uncertainty()
	w, b := mat.NewVecDense(units, e.Signal), mat.NewVecDense(units, sums[e.layout.b:e.layout.square])
	var x, n mat.Dense
	x.Mul(mat.NewDense(units, units, sums[:e.layout.b]), e.frame)
	var xw, alongSignal mat.VecDense
	xw.MulVec(&x, w)
	alongSignal.AddScaledVec(b, v/(1+v), &xw)
	n.RankOne(&x, -v, &alongSignal, w)

	lambda, squares := mat.NewTriDense(units, mat.Lower, nil), sums[e.layout.square:]
	for i := range units {
		for j := range i + 1 {
			lambda.SetTri(i, j, n.At(i, j)+n.At(j, i)+squares[j])
		}
		lambda.SetTri(i, i, lambda.At(i, i)/2)
		squares = squares[i+1:]
	}
	for i, row := range e.Root {
		for j := range i {
			dy[j] = 0
			for k := j; k <= i; k++ {
				dy[j] += row[k] * lambda.At(k, j)
			}
		}
		dy[i], dy = lambda.At(i, i), dy[i+1:]
	}
	for i := range units {
		dy[i] = v*(xw.AtVec(i)+b.AtVec(i)) - floats.Dot(mat.Row(nil, i, lambda), e.Signal)
	}
	dy[units], dy[units+1] = sums[e.layout.queried], sums[e.layout.missed]
}
