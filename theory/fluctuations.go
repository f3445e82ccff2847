package theory

import (
	"context"
	"errors"
	"math"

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
)

// Fluctuations predicts the covariance of a run, Σ(t)/d + o(1/d), at increasing times:
//
//	dΣ/dt = JΣ + ΣJᵀ + Cov(ξ),   Σ(0) = 0,
//
// along the limit, where J is the Jacobian of [Drift] and ξ is d times the change in one step.
//
// That needs a drift that is smooth in the state, apart from the jumps that a
// [model.Switched] policy declares. From the first time that it is not, as when
// a policy's band closes, the result is NaN.
func Fluctuations(ctx context.Context, p model.Problem, times []float64) ([]Covariance, error) {
	av, err := newAverager(p)
	if err != nil {
		return nil, err
	}
	if err := model.ValidateTimes(times); err != nil {
		return nil, err
	}
	start := margin.Start(p)
	solver := ode.NewSolver(ode.System{
		F: av.covarianceDrift, Tolerance: covarianceTolerances, MinStep: singularStep,
		Switches: switchesOf(p), Cross: av.crossSwitch,
	}, 0, append(start[:], make([]float64, margin.Axes*(margin.Axes+1)/2)...))
	result := make([]Covariance, len(times))
	for i, t := range times {
		if err == nil {
			err = margin.Advance(ctx, solver, p, t)
		}
		if _, stalled := errors.AsType[*ode.StallError](err); stalled || errors.Is(err, errBandCloses) {
			for k := margin.Axes; k < len(solver.Y); k++ {
				solver.Y[k] = math.NaN()
			}
		} else if err != nil {
			return nil, err
		}
		result[i] = covarianceOf(p, t, solver.Y)
	}
	return result, nil
}

// entry returns the index of Σᵢⱼ, whose lower triangle follows the axes in y.
func entry(i, j int) int { return margin.Axes + max(i, j)*(max(i, j)+1)/2 + min(i, j) }

func covarianceTolerances(y, dst []float64) {
	margin.SetTolerances(dst, y, covarianceTolerance/100, smallCount, smallCount)
	spread := func(i int) float64 { return math.Sqrt(math.Abs(y[entry(i, i)]) + 1e-8) }
	for i := range margin.Axes {
		for j := range i + 1 {
			dst[entry(i, j)] = covarianceTolerance * spread(i) * spread(j)
		}
	}
}

// covarianceOf carries Σ from the axes to the quantities, by the delta method.
func covarianceOf(p model.Problem, t float64, y []float64) Covariance {
	c := Covariance{T: t}
	gradient := gradients(p, margin.State(p, t, y))
	for i := range margin.Axes {
		for j := range margin.Axes {
			if y[entry(i, i)] < negligibleVariance || y[entry(j, j)] < negligibleVariance {
				continue
			}
			for a := range quantities {
				for b := range quantities {
					c.matrix[a][b] += gradient[a][i] * y[entry(i, j)] * gradient[b][j]
				}
			}
		}
	}
	return c
}

func (av *averager) covarianceDrift(t float64, y, dy []float64) error {
	s := margin.State(av.Problem, t, y)
	if err := av.drift(s, dy[:margin.Axes]); err != nil {
		return err
	}
	if err := av.stepCovariance(s, dy); err != nil {
		return err
	}
	jacobian, err := av.jacobian(t, y)
	for i := range margin.Axes {
		for j := range i + 1 {
			for k := range margin.Axes {
				dy[entry(i, j)] += jacobian[i][k]*y[entry(k, j)] + jacobian[j][k]*y[entry(k, i)]
			}
		}
	}
	return err
}

// errBandCloses says that the state is where the last queries end, and J is unbounded.
var errBandCloses = errors.New("the band of queries closes")

// jacobian takes finite differences, so it includes the policy's own
// dependence on the state. No policy reads M, so that column is 0.
func (av *averager) jacobian(t float64, y []float64) (jacobian [margin.Axes]margin.Vector, err error) {
	const shift = 1e-4
	for k, h := range [...]float64{margin.Angle: shift, margin.Norm: shift, margin.Queries: shift * y[margin.Queries]} {
		if h < 1e-100 {
			continue
		}
		stencil, h := av.stencil(t, y, k, h)
		least, most := 1.0, 0.0 // of the query rate
		for _, term := range stencil {
			moved, rates := margin.Vector(y), margin.Vector{}
			moved[k] += term.offset * h
			if err := av.drift(margin.State(av.Problem, t, moved[:]), rates[:]); err != nil {
				return jacobian, err
			}
			for i, rate := range rates {
				jacobian[i][k] += rate * term.weight / h
			}
			least, most = min(least, rates[margin.Queries]), max(most, rates[margin.Queries])
		}
		if least == 0 && most > 1e-12 { // Less may be a tail that leaves the range of the integrals.
			return jacobian, errBandCloses
		}
	}
	return jacobian, nil
}

// stepCovariance sets the entries of dy to Cov(ξ), given the drift in dy[:axes].
func (av *averager) stepCovariance(s model.State, dy []float64) error {
	student := av.At(s)
	var sum [3]float64
	err := av.average(sum[:], s, 1e-8, func(m *node, out []float64) {
		angleAngle, angleNorm, normNorm := student.SecondMoments(&m.Sample)
		out[0], out[1], out[2] = m.queried*angleAngle, m.queried*angleNorm, m.queried*normNorm
	})
	dy[entry(margin.Angle, margin.Angle)], dy[entry(margin.Angle, margin.Norm)], dy[entry(margin.Norm, margin.Norm)] = sum[0], sum[1], sum[2]
	mean := margin.Vector(dy)
	mean[margin.Norm] += 2 * av.Problem.Decay // Decay is certain.
	// The weights move only on a query, and a mistake counts only without one.
	for i := range margin.Mistakes {
		dy[entry(margin.Queries, i)], dy[entry(margin.Mistakes, i)] = mean[i], 0
	}
	dy[entry(margin.Mistakes, margin.Mistakes)] = mean[margin.Mistakes]
	for i := range margin.Axes {
		for j := range i + 1 {
			dy[entry(i, j)] -= mean[i] * mean[j]
		}
	}
	return err
}
