package search

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/quasinewton"
)

// Outcome is what a smooth function gives at one point.
type Outcome struct {
	Value  float64 // not negative, or NaN if there is none
	Excess float64 // ln(used/allowed) of a budget, or −Inf if there is none
}

// Score puts the outcomes within the budget first, by value, and then the others, by excess.
func (o Outcome) Score() float64 {
	const allowed = 1e-7
	if o.Excess > allowed && !math.IsNaN(o.Value) {
		return o.Excess
	}
	return -1 / (o.Value + tiny)
}

// tiny keeps the logarithm and the inverse of a value of 0 finite.
const tiny = 1e-100

// Func evaluates a batch of points. Seven digits are enough, unless it is asked to be exact.
type Func func(points [][]float64, exact bool) ([]Outcome, error)

// Scores is the function for a [Scan]: the score of each point, found quickly.
func (f Func) Scores(points [][]float64) (scores []float64, _ error) {
	outcomes, err := f(points, false)
	for _, o := range outcomes {
		scores = append(scores, o.Score())
	}
	return scores, err
}

// Minimize returns the point with the least value within the budget, or else with the least
// excess. It descends by L-BFGS from the best points of a [Scan], until steps gain less than
// the relative tolerance. The values have few digits, and a budget that binds is met to 1e-9.
func Minimize(parameters []Parameter, tolerance float64, f Func) ([]float64, error) {
	m := minimizer{parameters, ranges(parameters), tolerance, f}
	trials, err := Scan(parameters, 0.1, f.Scores)
	if err != nil {
		return nil, err
	}
	var candidates [][]float64
	for _, start := range m.starts(trials) {
		end, err := m.descend(start)
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, end)
	}
	candidates = append(candidates, trials[0].X)
	outcomes, err := f(candidates, true)
	if err != nil {
		return nil, err
	}
	best := 0
	for i := range candidates {
		if clearlyLess(outcomes[i].Score(), outcomes[best].Score()) {
			best = i
		}
	}
	return candidates[best], nil
}

type minimizer struct {
	parameters []Parameter
	free       []int // the indices of the ranges
	tolerance  float64
	f          Func
}

// starts returns, for each choice from the lists, the best trial and a few others that lie far from it.
func (m minimizer) starts(ranked []Trial) (starts [][]float64) {
	const apart = 0.2 // of an axis
	most := min(2*len(m.free)-1, 3)
	var chosen []Trial
	for _, trial := range ranked {
		rivals, redundant := 0, math.IsNaN(trial.Value)
		for _, other := range chosen {
			if distance := m.distance(trial.X, other.X); !math.IsInf(distance, 1) {
				rivals++
				redundant = redundant || distance < apart || same(trial.Value, other.Value)
			}
		}
		if !redundant && rivals < most {
			chosen, starts = append(chosen, trial), append(starts, trial.X)
		}
	}
	return starts
}

// distance returns the greatest difference along an axis, or +Inf between two choices from a list.
func (m minimizer) distance(x, y []float64) (distance float64) {
	for i, p := range m.parameters {
		if p.Range {
			distance = max(distance, math.Abs(p.axis().share(x[i])-p.axis().share(y[i])))
		} else if x[i] != y[i] {
			return math.Inf(1)
		}
	}
	return distance
}

// descend returns the local minimum below x. It works in a box around x, so that its steps
// do not depend on the width of a range, and moves the box if it ends on a wall.
func (m minimizer) descend(x []float64) ([]float64, error) {
	const moves, slack = 8, 1e-3
	lagrangian := quasinewton.Lagrangian{Penalty: 10}
	for move := 1; ; move++ {
		b := m.boxAround(x)
		found, err := lagrangian.Minimize(b.evaluate, b.shares(x), slack,
			quasinewton.Settings{Tolerance: m.tolerance, MaxSteps: 25 * len(m.free)})
		if err != nil {
			return nil, err
		}
		if move == moves || !b.onWall(found.X) {
			return b.finish(found.X, lagrangian.Multiplier > 0)
		}
		x = b.point(found.X)
	}
}

// box maps the unit box to the points near its centre.
type box struct {
	minimizer
	centre []float64
	axes   []axis // one for each range
}

func (m minimizer) boxAround(x []float64) box {
	b := box{minimizer: m, centre: x}
	for _, i := range m.free {
		b.axes = append(b.axes, m.parameters[i].near(x[i]))
	}
	return b
}

func (b box) point(u []float64) []float64 {
	x := slices.Clone(b.centre)
	for k, i := range b.free {
		x[i] = b.axes[k].at(u[k])
	}
	return x
}

func (b box) shares(x []float64) (u []float64) {
	for k, i := range b.free {
		u = append(u, b.axes[k].share(x[i]))
	}
	return u
}

// onWall reports whether u lies on a side of the box beyond which its range goes on.
func (b box) onWall(u []float64) bool {
	for k, i := range b.free {
		lo, hi := b.parameters[i].bounds()
		if u[k] == 0 && b.axes[k].lo > lo || u[k] == 1 && b.axes[k].hi < hi {
			return true
		}
	}
	return false
}

// difference is the step of a finite difference, for values with about eight digits.
const difference = 1e-4

// probe returns the outcome at u, and the gradients of its ln Value and its Excess.
func (b box) probe(u []float64) (at Outcome, value, excess []float64, _ error) {
	points := [][]float64{b.point(u)}
	steps := make([]float64, len(u))
	for k := range u {
		moved := slices.Clone(u)
		steps[k] = math.Copysign(difference, 0.5-u[k])
		moved[k] += steps[k]
		points = append(points, b.point(moved))
	}
	outcomes, err := b.f(points, false)
	if err != nil {
		return at, nil, nil, err
	}
	at = outcomes[0]
	for k, beside := range outcomes[1:] {
		value = append(value, math.Log((beside.Value+tiny)/(at.Value+tiny))/steps[k])
		excess = append(excess, (beside.Excess-at.Excess)/steps[k])
	}
	return at, value, excess, nil
}

func (b box) evaluate(u []float64) (quasinewton.Evaluation, error) {
	at, value, excess, err := b.probe(u)
	gradient := func(weight float64, dst []float64) {
		for k := range value {
			dst[k] = value[k]
			if weight != 0 { // Without a budget the slope of the excess is NaN.
				dst[k] += weight * excess[k]
			}
		}
	}
	return quasinewton.Evaluation{Value: math.Log(at.Value + tiny), Excess: at.Excess, Gradient: gradient}, err
}

// finish rounds the point at u. If the budget binds, it then solves for the one
// value that moves the excess most, so that the budget is met.
func (b box) finish(u []float64, binds bool) ([]float64, error) {
	x := b.point(u)
	for k, i := range b.free {
		x[i] = b.axes[k].rounded(u[k], difference/2)
	}
	if !binds {
		return x, nil
	}
	at, _, slopes, err := b.probe(u)
	steepest, slope := 0, 0.0
	for k := range slopes {
		if 0 < u[k] && u[k] < 1 && math.Abs(slopes[k]) > slope {
			steepest, slope = k, math.Abs(slopes[k])
		}
	}
	if slope == 0 {
		return x, err
	}
	return b.meetBudget(x, steepest, (2*math.Abs(at.Excess)+0.01)/slope, 1e-9/slope)
}

// meetBudget returns x with range k moved to within slack of where the excess is 0, or unmoved
// if there is no such place. It looks within width at first.
func (b box) meetBudget(x []float64, k int, width, slack float64) (_ []float64, failure error) {
	i, along := b.free[k], b.axes[k]
	excess := func(u float64) float64 {
		moved := slices.Clone(x)
		moved[i] = along.at(u)
		outcomes, err := b.f([][]float64{moved}, true)
		failure = cmp.Or(failure, err)
		if err != nil || math.IsNaN(outcomes[0].Value) {
			return math.NaN()
		}
		return outcomes[0].Excess
	}
	for start := along.share(x[i]); failure == nil; width *= 8 {
		u, err := numeric.Root(excess, max(start-width, 0), min(start+width, 1), slack/10)
		if err == nil {
			x[i] = along.rounded(u, slack)
		}
		if !errors.Is(err, numeric.ErrNoBracket) || !(width < 1) {
			break
		}
	}
	return x, failure
}
