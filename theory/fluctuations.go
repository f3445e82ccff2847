package theory

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// Covariance is d times the covariance of the quantities of a run at one time,
// as d → ∞. Its values are NaN where the theory makes no prediction.
type Covariance struct {
	T      float64
	matrix [quantities][quantities]float64
}

// Of returns the limit of d·Cov(a, b).
func (c Covariance) Of(a, b model.Quantity) float64 { return c.matrix[a][b] }

// SD returns the predicted standard deviation of q at dimension d, √(Of(q, q)/d).
// It is 0 for a quantity that concentrates faster than d^(−1/2).
func (c Covariance) SD(q model.Quantity, d int) float64 {
	return math.Sqrt(max(c.matrix[q][q], 0) / float64(d))
}

const (
	covarianceTolerance = 1e-7
	// Variances along the axes below this are rounding errors.
	negligibleVariance = 1e-18
	// A step this small, relative to t, means that the drift is not smooth in the state.
	singularStep = 1e-5
	// mostImplicitSpread is the number of coordinates, those of three groups, past which
	// an implicit step of their covariance costs more than it saves.
	mostImplicitSpread = margin.Axes + 6
)

// Fluctuations predicts the covariance of a run, Σ(t)/d + o(1/d), at increasing times:
//
//	dΣ/dt = JΣ + ΣJᵀ + Cov(ξ),   Σ(0) = 0,
//
// along the limit, where J is the Jacobian of [Drift] and ξ is d times the change in one step.
//
// That needs a drift that is smooth in the state, apart from the jumps that a
// [model.Switched] policy declares. From the first time that it is not, as when
// a policy's band closes, the result is NaN. So it is past the limit on work of [Options].
// A path that [Limit] refuses since it lies on a switch is refused here too.
func Fluctuations(ctx context.Context, p model.Problem, times []float64) ([]Covariance, error) {
	return Options{}.Fluctuations(ctx, p, times)
}

// Fluctuations is [Fluctuations] with these options.
func (o Options) Fluctuations(ctx context.Context, p model.Problem, times []float64) ([]Covariance, error) {
	f, err := newFlow(p)
	if err != nil {
		return nil, err
	}
	c, err := o.course(f, p, times)
	if err != nil {
		return nil, err
	}
	s, watch := spread{flow: f}, c.watch(ctx, c.meter(0, 1))
	solver := ode.NewSolver(ode.System{
		F: s.rates, Tolerance: s.setTolerances, MinStep: singularStep, Explicit: f.size > mostImplicitSpread,
		Switches: f.switches, Cross: f.crossSwitch, MaxStep: longestStep(p, c.horizon),
		Visit: func(t float64, y []float64) error { return watch(t, y[:f.size]) },
	}, 0, append(f.start(), make([]float64, triangleSize(f.size))...))
	result := make([]Covariance, len(times))
	for i, t := range times {
		if _, err := p.EtaAt(t); err != nil { // On the way there it would look like a singularity.
			return nil, err
		}
		if err == nil {
			err = margin.Advance(ctx, solver, p, t)
		}
		sigma := triangle(solver.Y[f.size:])
		if _, stalled := errors.AsType[*ode.StallError](err); stalled || errors.Is(err, errBandCloses) || errors.Is(err, errTooMuchWork) {
			floats.Scale(math.NaN(), sigma)
		} else if err != nil {
			return nil, err
		}
		result[i] = covarianceOf(p, f.stateAt(t, solver.Y), sigma)
	}
	return result, nil
}

// covarianceOf carries Σ from the axes to the quantities, by the delta method.
func covarianceOf(p model.Problem, s model.State, sigma triangle) Covariance {
	c := Covariance{T: s.T}
	gradient := gradients(p, s)
	for i := range margin.Axes {
		for j := range margin.Axes {
			if sigma.at(i, i) < negligibleVariance || sigma.at(j, j) < negligibleVariance {
				continue
			}
			for a := range quantities {
				for b := range quantities {
					c.matrix[a][b] += gradient[a][i] * sigma.at(i, j) * gradient[b][j]
				}
			}
		}
	}
	return c
}

// errBandCloses says that the state is where the last queries end, and J is unbounded.
var errBandCloses = errors.New("the band of queries closes")

// spread is the ODE of a flow's coordinates, followed by their covariance Σ.
type spread struct {
	*flow
	// What does not depend on Σ, at the last point: an implicit step asks for it many times.
	point    []float64 // its coordinates and its time
	mean     []float64
	jacobian ode.Jacobian
	source   triangle // Cov(ξ)
}

func (s *spread) setTolerances(y, dst []float64) {
	s.flow.setTolerances(dst, y, covarianceTolerance/100)
	sigma, sizes := triangle(y[s.size:]), make([]float64, s.size)
	for i := range sizes {
		sizes[i] = math.Sqrt(math.Abs(sigma.at(i, i)) + 1e-8)
		floats.ScaleTo(triangle(dst[s.size:]).row(i), covarianceTolerance*sizes[i], sizes[:i+1])
	}
}

func (s *spread) rates(t float64, y, dy []float64) error {
	if err := s.prepare(t, y[:s.size]); err != nil {
		return err
	}
	sigma, change, j := triangle(y[s.size:]), triangle(dy[s.size:]), &s.jacobian
	s.work += int64(len(sigma) / 3) // The algebra below takes about as long as that many margins.
	copy(dy, s.mean)
	copy(change, s.source)
	for i, own := range j.Diagonal {
		row := change.row(i)
		for k, entry := range sigma.row(i) {
			row[k] += (own + j.Diagonal[k]) * entry
		}
	}
	withAxis := make([]float64, s.size)
	for k, column := range j.Columns[:margin.Mistakes] {
		for i := range withAxis {
			withAxis[i] = sigma.at(i, k)
		}
		change.addPair(1, column, withAxis)
	}
	for k, row := range j.Rows {
		change.addPair(1, j.Columns[j.Leading()+k], sigma.times(row))
	}
	return nil
}

func (s *spread) prepare(t float64, y []float64) error {
	if len(s.point) > 0 && s.point[s.size] == t && slices.Equal(s.point[:s.size], y) {
		return nil
	}
	if s.point = s.point[:0]; s.mean == nil {
		s.mean, s.source = make([]float64, s.size), make([]float64, triangleSize(s.size))
	}
	closes, err := s.linearise(&s.jacobian, t, y, s.mean)
	if closes {
		err = errBandCloses
	}
	if err == nil {
		err = s.setSource(y)
	}
	if err == nil {
		s.point = append(append(s.point, y...), t)
	}
	return err
}

// setSource sets Cov(ξ) at the point of the last drift.
func (s *spread) setSource(y []float64) error {
	var products [6]float64
	sum := make(triangle, len(products))
	if s.spectrum == nil {
		sum = sum[:triangleSize(2)]
	}
	err := s.average(sum, 1e-8, func(m *node, out []float64) {
		s.student.SecondMoments(&products, &m.Sample)
		floats.ScaleTo(out, m.queried, products[:len(out)])
	}, func(out []float64) bool {
		s.student.SecondMomentSizes(&products, &s.node.Sample)
		floats.ScaleTo(out, s.node.rounding(), products[:len(out)])
		return true
	})
	clear(s.source)
	if s.spectrum == nil {
		copy(s.source, sum)
	} else {
		s.addGroups(sum, y)
	}
	mean := slices.Clone(s.mean)
	mean[margin.Norm] += 2 * s.Problem.Decay // Decay is certain.
	// The weights move only on a query, and a mistake counts only without one.
	for i, rate := range mean {
		if i != margin.Mistakes {
			s.source.row(max(i, margin.Queries))[min(i, margin.Queries)] = rate
		}
	}
	s.source.row(margin.Mistakes)[margin.Mistakes] = mean[margin.Mistakes]
	s.source.addPair(-0.5, mean, mean)
	return err
}

// addGroups adds the mean square of a step under a spectrum. The part of a step that the margin
// and the label decide is linear in the three numbers whose mean products are given.
func (s *spread) addGroups(products triangle, y []float64) {
	student, sums := &s.student, s.spectrum.Sums(y)
	var responses [3][]float64
	for k, unit := range [...]margin.Moments{
		{Tangential: -1 / student.Cosec}, {Outward: 0.5}, {Tangential: student.Cot / 2, Inward: 0.5, Square: 1},
	} {
		responses[k] = make([]float64, s.size)
		s.spectrum.Drift(responses[k], student, unit, y, sums)
	}
	for k, response := range responses {
		blend := make([]float64, s.size)
		for l, other := range responses {
			floats.AddScaled(blend, products.at(k, l), other)
		}
		s.source.addPair(0.5, response, blend)
	}
	s.spectrum.Scatter(student, momentsOf(s.sum[:]), y, func(i int, entry float64) { s.source.row(i)[i] += entry }, s.source.addPair)
}
