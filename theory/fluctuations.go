package theory

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/model"
)

const quantities = int(model.Cost) + 1 + model.MaxVariables

// Covariance is d times the covariance of the quantities of a run at one time,
// as d → ∞. Its values are NaN where the theory makes no prediction.
type Covariance struct {
	T         float64
	matrix    [quantities][quantities]float64
	straddles bool // runs in the dimension in hand lie on both sides of a switch
}

// Of returns the limit of d·Cov(a, b).
func (c Covariance) Of(a, b model.Quantity) float64 { return c.matrix[a][b] }

// SD returns the predicted standard deviation of q at dimension d, √(Of(q, q)/d).
// It is 0 for a quantity that concentrates faster than d^(−1/2).
func (c Covariance) SD(q model.Quantity, d int) float64 {
	return math.Sqrt(max(c.matrix[q][q], 0) / float64(d))
}

// Fluctuations predicts the covariance of a run, Σ(t)/d + o(1/d), at increasing times:
//
//	dΣ/dt = JΣ + ΣJᵀ + Cov(ξ),
//
// along the limit, where J is the Jacobian of [Drift] and ξ is d times the change in one step.
// Σ(0) is 0, except for the random start on a mixture.
//
// That needs a drift that is smooth in the state, apart from the jumps that a
// [model.Switched] policy declares. From the first time that it is not, as when
// a policy's band closes or the path runs along a kink, the result is NaN. It is also NaN once
// Options.MaxWork is spent.
// A path that [Limit] refuses since it lies on a switch is refused here too, and so is a mixture
// in more than 256 directions.
func Fluctuations(ctx context.Context, p model.Problem, times []float64) ([]Covariance, error) {
	return Options{}.Fluctuations(ctx, p, times)
}

// Fluctuations is [Fluctuations] with these options.
func (o Options) Fluctuations(ctx context.Context, p model.Problem, times []float64) ([]Covariance, error) {
	c, err := o.covarianceODE(p, times, "the predicted spread")
	if err != nil {
		return nil, err
	}
	result := make([]Covariance, len(times))
	err = c.follow(ctx, c.equation(), c.start(), times, func(i int, y []float64) {
		result[i] = c.measure(times[i], y)
		result[i].straddles = o.d > 0 && c.switches != nil && c.straddles(times[i], y)
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// measure carries Σ from the coordinates to the quantities, by the delta method.
func (c *covarianceODE) measure(t float64, y []float64) Covariance {
	const negligible = 1e-18 // A variance below this, relative to its coordinate's scale, is a rounding error.
	sigma, scales := c.sigma(y), c.scales(y)
	var gradients [][]float64
	for _, q := range c.problem.Quantities() {
		gradient := c.Gradient(q, t, y[:c.size])
		for i, scale := range scales {
			if sigma.At(i, i) < negligible*scale*scale {
				gradient[i] *= 0 // The gradient of a quantity that does not exist stays NaN.
			}
		}
		gradients = append(gradients, gradient)
	}
	result := Covariance{T: t}
	for a, gradient := range gradients {
		product := sigma.Times(gradient)
		for b, other := range gradients {
			result.matrix[a][b] = floats.Dot(product, other)
		}
	}
	return result
}
