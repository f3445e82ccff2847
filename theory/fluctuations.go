package theory

import (
	"context"
	"errors"
	"math"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
)

// Covariance is d times the covariance of the quantities of a run at one time,
// as d → ∞. Its values are NaN where the theory makes no prediction.
type Covariance struct {
	T      float64
	matrix [quantities][quantities]float64
}

// Of returns the limit of d·Cov(a, b).
func (c Covariance) Of(a, b model.Quantity) float64 { return c.matrix[a][b] }

// SD returns the predicted standard deviation of q at dimension d. It is 0 for
// a quantity that concentrates faster than d^(−1/2).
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

// Fluctuations solves dΣ/dt = JΣ + ΣJᵀ + Cov(ξ) along the limit, where J is the
// Jacobian of the drift and ξ is d times the change in one step.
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
	solver := ode.NewSolver(ode.System{
		F: av.covarianceDrift, Tolerance: covarianceTolerances, MinStep: singularStep,
		Switches: switchesOf(p), Cross: av.crossSwitch,
	}, 0, append(startingPoint(p), make([]float64, axes*(axes+1)/2)...))
	result := make([]Covariance, len(times))
	for i, t := range times {
		if err == nil {
			err = advance(ctx, solver, p.Policy, t)
		}
		if _, stalled := errors.AsType[*ode.StallError](err); stalled || errors.Is(err, errBandCloses) {
			for k := axes; k < len(solver.Y); k++ {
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
func entry(i, j int) int { return axes + max(i, j)*(max(i, j)+1)/2 + min(i, j) }

func covarianceTolerances(y, dst []float64) {
	axisTolerance(covarianceTolerance/100, y, dst)
	spread := func(i int) float64 { return math.Sqrt(math.Abs(y[entry(i, i)]) + 1e-8) }
	for i := range axes {
		for j := range i + 1 {
			dst[entry(i, j)] = covarianceTolerance * spread(i) * spread(j)
		}
	}
}

// covarianceOf carries Σ from the axes to the quantities, by the delta method.
func covarianceOf(p model.Problem, t float64, y []float64) Covariance {
	c := Covariance{T: t}
	gradient := gradients(p, stateAt(p, t, y))
	for i := range axes {
		for j := range axes {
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
	s := stateAt(av.problem, t, y)
	if err := av.drift(s, dy[:axes]); err != nil {
		return err
	}
	if err := av.stepCovariance(s, dy); err != nil {
		return err
	}
	jacobian, err := av.jacobian(t, y)
	for i := range axes {
		for j := range i + 1 {
			for k := range axes {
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
func (av *averager) jacobian(t float64, y []float64) (jacobian [axes][axes]float64, err error) {
	const shift = 1e-4
	for k, h := range [...]float64{angleAxis: shift, normAxis: shift, queriesAxis: shift * y[queriesAxis]} {
		if h < 1e-100 {
			continue
		}
		stencil, h := av.stencil(t, y, k, h)
		least, most := 1.0, 0.0 // of the query rate
		for _, term := range stencil {
			moved, rates := [axes]float64(y), [axes]float64{}
			moved[k] += term.offset * h
			if err := av.drift(stateAt(av.problem, t, moved[:]), rates[:]); err != nil {
				return jacobian, err
			}
			for i, rate := range rates {
				jacobian[i][k] += rate * term.weight / h
			}
			least, most = min(least, rates[queriesAxis]), max(most, rates[queriesAxis])
		}
		if least == 0 && most > 1e-12 { // Less may be a tail that leaves the range of the integrals.
			return jacobian, errBandCloses
		}
	}
	return jacobian, nil
}

// stepCovariance sets the entries of dy to Cov(ξ), given the drift in dy[:axes].
//
// A query changes ln q by L = G(2u + G) and θ by G(k − v), with k = ½ G cot θ.
// Here v is the sample's coordinate towards the teacher at right angles to the
// student: a normal above −a, with moments Φ(a), φ(a) and Φ(a) − aφ(a).
func (av *averager) stepCovariance(s model.State, dy []float64) error {
	const turnTurn, turnGrow, growGrow, terms = 0, 1, 2, 3
	cot, sin := s.Overlap/s.Perp, s.Perp/math.Sqrt(s.Norm2)
	var sum [terms]float64
	err := av.average(sum[:], s, 1e-8, func(m *margin, out []float64) {
		clear(out)
		for _, x := range [...]*side{&m.right, &m.wrong} {
			k, grow := x.step*cot/2, 2*x.u+x.step
			if math.Abs(grow) < 1e-14*math.Abs(x.u) { // A reflection, up to rounding.
				grow = 0
			}
			weight := m.queried * x.step * x.step
			out[turnTurn] += weight * ((k*k+1)*x.share - (2*k+x.a)*x.pdf)
			out[turnGrow] += weight * (k*x.share - x.pdf) * grow
			out[growGrow] += weight * grow * grow * x.share
		}
	})
	mean := dy[:axes]
	dy[entry(angleAxis, angleAxis)] = sum[turnTurn] / (sin * sin)
	dy[entry(angleAxis, normAxis)] = sum[turnGrow] / sin
	dy[entry(normAxis, normAxis)] = sum[growGrow]
	// The weights move only on a query, and a mistake counts only without one.
	for i := range mistakesAxis {
		dy[entry(queriesAxis, i)], dy[entry(mistakesAxis, i)] = mean[i], 0
	}
	dy[entry(mistakesAxis, mistakesAxis)] = mean[mistakesAxis]
	for i := range axes {
		for j := range i + 1 {
			dy[entry(i, j)] -= mean[i] * mean[j]
		}
	}
	return err
}
