package theory

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/mixture"
)

// mixtureSlack scales the tolerance for a mixture, whose hundreds of directions make a step dear.
const mixtureSlack = 100

// mixtureFlow is the [equations] of a problem with a mixture.
type mixtureFlow struct {
	*mixture.Equations
	problem model.Problem
	work    int64
}

func newMixtureFlow(p model.Problem) (*mixtureFlow, error) {
	if err := validate(p, "the ODE of a mixture", model.Mixed|model.Decaying|model.VaryingRate|model.StatefulRule); err != nil {
		return nil, err
	}
	return &mixtureFlow{Equations: mixture.New(p), problem: p}, nil
}

// edges is called once for each drift, and so estimates the work.
func (f *mixtureFlow) edges(dst []float64, s model.State, scale float64) []float64 {
	const panels, nodes = 10, 21
	dst = edgesOf(dst, f.problem.Policy, s, scale)
	f.work += int64(nodes*(panels+2*len(dst)) + edgeWork*len(dst))
	return dst
}

func (f *mixtureFlow) system(tol float64) ode.System {
	return ode.System{
		F:            func(t float64, y, dy []float64) error { return f.Drift(f.edges, t, y, dy) },
		Tolerance:    func(y, dst []float64) { f.SetTolerances(dst, y, mixtureSlack*tol, smallCount, smallCount) },
		Jacobian:     func(t float64, y []float64, dst *ode.Jacobian) error { return f.Linearise(dst, f.edges, t, y) },
		ImplicitCost: f.ImplicitCost(),
		Switches:     switchesAlong(f.problem, f.State),
	}
}

func (f *mixtureFlow) measure(t float64, y []float64) (model.Point, float64) {
	point := f.Measure(t, y)
	return point, point.Cost
}

// displace has no angle to change.
func (f *mixtureFlow) displace(y []float64, _, norm, queries float64) {
	n := len(f.problem.Mixture.Variances)
	floats.Scale(math.Exp(norm/2), y[:n])
	floats.Scale(math.Exp(norm), y[n:2*n])
	y[2*n] += queries
}

func (f *mixtureFlow) start() []float64                           { return f.Start() }
func (f *mixtureFlow) stateAt(t float64, y []float64) model.State { return f.State(t, y) }
func (f *mixtureFlow) spent() int64                               { return f.work }
