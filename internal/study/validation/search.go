package validation

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/quasinewton"
	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/theory/control"
)

// search tunes the ranges of an entry, with its other parameters fixed. It works
// on the unit box, and minimises the augmented Lagrangian
//
//	ln value + (max(0, λ + μc)² − λ²)/(2μ),   c = ln(query rate/budget),
//
// whose second term is absent without a budget.
type search struct {
	*tuner
	fixed []float64
}

const stiffness = 10 // μ, at first

func (s *search) values(u []float64) []float64 {
	x := slices.Clone(s.fixed)
	for k, i := range s.ranges {
		x[i] = s.Parameters[i].At(u[k])
	}
	return x
}

func (s *search) tryAt(ctx context.Context, points ...[]float64) ([]Trial, error) {
	choices := make([][]float64, len(points))
	for i, u := range points {
		choices[i] = s.values(u)
	}
	return s.try(ctx, s.estimate, choices...)
}

// excess returns c, or −Inf without a budget.
func (s *search) excess(t Trial) float64 {
	if s.task.Objective != control.Error {
		return math.Inf(-1)
	}
	return math.Log(max(t.Final.Queries/s.task.Horizon/s.task.Budget, 1e-12))
}

func (s *search) merit(t Trial, lambda, mu float64) float64 {
	if t.err != nil {
		return math.Inf(1)
	}
	pull := max(0, lambda+mu*s.excess(t))
	return math.Log(s.task.Value(t.Final)+1e-100) + (pull*pull-lambda*lambda)/(2*mu)
}

// run returns the best trial, which has no Values if none had a limit.
func (s *search) run(ctx context.Context) (Trial, error) {
	first := len(s.Trials)
	starts, err := s.starts(ctx)
	var ends []Trial
	for i := 0; i < len(starts) && err == nil; i++ {
		var end Trial
		if end, err = s.descend(ctx, starts[i]); end.err == nil {
			ends = append(ends, end)
		}
	}
	if err != nil || len(s.Trials) == first {
		return Trial{}, err
	}
	// An end has few digits and meets the budget, so another trial must be clearly better.
	best := Sorted(s.task, s.Trials[first:])[0]
	if len(ends) > 0 {
		end := Sorted(s.task, ends)[0]
		allowed := 1e-5 + 10*max(s.excess(best), 0)
		if overspend(s.task, end.Final) <= overspend(s.task, best.Final) && s.task.Value(end.Final) <= (1+allowed)*s.task.Value(best.Final) {
			return end, nil
		}
	}
	return best, nil
}

// starts scatters points over the box, and returns the best few that lie apart.
func (s *search) starts(ctx context.Context) (starts [][]float64, _ error) {
	const perRange, most, apart = 16, 3, 0.2
	n := len(s.ranges)
	points := scatter(n, perRange*n)
	trials, err := s.tryAt(ctx, points...)
	if err != nil {
		return nil, err
	}
	merit := func(i int) float64 { return s.merit(trials[i], 0, stiffness) }
	var order []int
	for i, trial := range trials {
		if trial.err == nil {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(merit(i), merit(j)) })
	for k, i := range order {
		// A point on the plateau of a better one, as where everything is queried, leads nowhere new.
		redundant := slices.ContainsFunc(order[:k], func(j int) bool {
			return floats.Distance(points[i], points[j], 2) < apart*math.Sqrt(float64(n)) && !s.onPlateau(trials[j]) || merit(i)-merit(j) < 1e-9
		})
		if !redundant && len(starts) < most {
			starts = append(starts, points[i])
		}
	}
	return starts, nil
}

// onPlateau reports whether a policy queries nearly everything or nothing, so that its parameters hardly matter.
func (s *search) onPlateau(t Trial) bool {
	rate := t.Final.Queries / s.task.Horizon
	return rate > 1-1e-4 || rate < 1e-9
}

// scatter returns points that fill the unit box evenly: a Hammersley set, off its corner.
func scatter(n, count int) [][]float64 {
	primes := [maxRanges - 1]int{2, 3, 5, 7, 11, 13, 17}
	points := make([][]float64, count)
	for i := range points {
		points[i] = []float64{(float64(i) + 0.5) / float64(count)}
		for _, base := range primes[:n-1] {
			reversed, digit := 0.0, 1.0
			for rest := i + 1; rest > 0; rest /= base {
				digit /= float64(base)
				reversed += digit * float64(rest%base)
			}
			points[i] = append(points[i], reversed)
		}
	}
	return points
}

// probe is a point of the box, with its trial and those a small step along each axis.
type probe struct {
	u, steps []float64
	at       Trial
	beside   []Trial
}

func (s *search) probe(ctx context.Context, u []float64) (probe, error) {
	const step = 1e-4 // An estimate has about eight digits.
	p, points := probe{u: slices.Clone(u)}, [][]float64{u}
	for k := range u {
		moved := slices.Clone(u)
		p.steps = append(p.steps, math.Copysign(step, 0.5-u[k]))
		moved[k] += p.steps[k]
		points = append(points, moved)
	}
	trials, err := s.tryAt(ctx, points...)
	if err == nil {
		p.at, p.beside = trials[0], trials[1:]
	}
	return p, err
}

// slopes returns the gradient of a function of the trial.
func (p probe) slopes(f func(Trial) float64) (gradient []float64) {
	for k, trial := range p.beside {
		gradient = append(gradient, (f(trial)-f(p.at))/p.steps[k])
	}
	return gradient
}

// descend finds the local optimum below a start.
func (s *search) descend(ctx context.Context, u []float64) (Trial, error) {
	const rounds, met = 8, 1e-3
	var probes []probe
	at := func(u []float64) (probe, error) {
		if i := slices.IndexFunc(probes, func(p probe) bool { return slices.Equal(p.u, u) }); i >= 0 {
			return probes[i], nil
		}
		p, err := s.probe(ctx, u)
		probes = append(probes, p)
		return p, err
	}
	lambda, mu := 0.0, float64(stiffness)
	for round := 1; ; round++ {
		merit := func(t Trial) float64 { return s.merit(t, lambda, mu) }
		found, err := quasinewton.Minimize(func(u, gradient []float64) (float64, error) {
			p, err := at(u)
			copy(gradient, p.slopes(merit))
			return merit(p.at), err
		}, u, quasinewton.Settings{Tolerance: 1e-6, MaxSteps: 25 * len(u)})
		if err != nil {
			return Trial{}, err
		}
		u = found.X
		end, _ := at(u) // The descent has been there.
		c := s.excess(end.at)
		next := max(0, lambda+mu*c)
		if end.at.err != nil || math.Abs(next-lambda) < met*mu || round == rounds {
			return s.finish(ctx, end, next > 0)
		}
		lambda, mu = next, 2*mu
	}
}

// finish rounds the parameters so that they can be retyped. If the budget binds,
// it then solves for the one that moves the queries most, so that the budget is met.
func (s *search) finish(ctx context.Context, end probe, binds bool) (Trial, error) {
	const digits = 1e-4
	if end.at.err != nil {
		return end.at, nil
	}
	x := slices.Clone(end.at.Values)
	round := func(k int, u, slack float64) float64 {
		p := s.Parameters[s.ranges[k]]
		if u == 0 || u == 1 {
			return p.At(u)
		}
		return formula.Shorten(p.At(u), min(p.At(u+slack)-p.At(u), p.At(u)-p.At(u-slack)))
	}
	for k, i := range s.ranges {
		x[i] = round(k, end.u[k], digits/2)
	}
	if binds {
		if err := s.meetBudget(ctx, end, x, round); err != nil {
			return Trial{}, err
		}
	}
	trials, err := s.try(ctx, s.limit, x)
	if err != nil {
		return Trial{}, err
	}
	return trials[0], nil
}

// meetBudget changes one of the values x. It leaves them alone if none can meet the budget.
func (s *search) meetBudget(ctx context.Context, end probe, x []float64, round func(k int, u, slack float64) float64) (failure error) {
	const accuracy = 1e-9 // of the query rate, relatively
	slopes, k := end.slopes(s.excess), -1
	for i, slope := range slopes {
		if inside := 0 < end.u[i] && end.u[i] < 1; inside && slope != 0 && (k < 0 || math.Abs(slope) > math.Abs(slopes[k])) {
			k = i
		}
	}
	if k < 0 {
		return nil
	}
	excess := func(u float64) float64 {
		moved := slices.Clone(x)
		moved[s.ranges[k]] = s.Parameters[s.ranges[k]].At(u)
		trials, err := s.try(ctx, s.limit, moved)
		if failure = cmp.Or(failure, err); err != nil || trials[0].err != nil {
			return math.NaN()
		}
		return s.excess(trials[0])
	}
	slack := accuracy / math.Abs(slopes[k])
	for width := (2*math.Abs(s.excess(end.at)) + 0.01) / math.Abs(slopes[k]); failure == nil; width *= 8 {
		u, err := numeric.Root(excess, max(end.u[k]-width, 0), min(end.u[k]+width, 1), slack/10)
		if err == nil {
			x[s.ranges[k]] = round(k, u, slack)
		}
		if !errors.Is(err, numeric.ErrNoBracket) || !(width < 1) {
			break
		}
	}
	return failure
}
