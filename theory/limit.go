package theory

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
	"github.com/margincheck/margincheck/theory/internal/network"
	"github.com/margincheck/margincheck/theory/internal/system"
	"github.com/margincheck/margincheck/theory/internal/teacher"
)

// Trajectory is the limit of a problem at its output times.
type Trajectory struct {
	Points []model.Point
	// Errors estimates the absolute error of each value, generously: it is the
	// distance from a solution with a hundred times the tolerance.
	Errors []model.Point
	// Regret is the cost less t times [BayesRate]. It is integrated on its own, so it
	// keeps its digits where that difference would not. Without noise it is the cost.
	Regret []float64
	// Slid tells whether the path has slid along a switch by each time, as it does under a running budget.
	Slid []bool
	// Sides holds, for each time at which the path is sliding, the two sides of its switch, and otherwise nil.
	Sides    [][]Side
	Units    []Units // nil unless the student is a network
	Warnings []string
}

// Units holds the order parameters of a two-layer student at one time.
type Units struct {
	// Network has them as its Overlaps and Gram, so another problem can start from it.
	model.Network
	// Error estimates the largest absolute error among them.
	Error float64
}

// The local errors of the reported solution and of the one that checks it.
const fineTolerance, coarseTolerance = 1e-12, 1e-10

// Limit solves the ODE that a run follows as d → ∞, at increasing times:
//
//	dx/dt = Drift(x),   from m = M0, q = Q0 and Q = M = 0.
//
// [Drift] gives the formula. The local error of a step is 1e-12, relatively, unless
// the rounding of the policy's own probabilities is larger.
// A mixture has the ODE of docs/mixtures.md, with a local error of 1e-10, and its m is NaN.
// A network has that of docs/two-layer.md, which states its accuracy.
//
// The variables of a [model.Remembering] policy join the ODE. Where both sides of a declared switch
// push the path towards it, the path slides along it, with the mean of their drifts that keeps it there.
//
// It returns [model.ErrNoAnswer] for a [model.Adaptive] policy, for a path that slides along two
// switches at once or lies on one that runs would leave, and past the limit on work of
// [Options]. If q runs away, it returns [model.ErrDiverged] with the points before that.
func Limit(ctx context.Context, p model.Problem, times []float64) (Trajectory, error) {
	return Options{}.Limit(ctx, p, times)
}

// Limit is [Limit] with these options.
func (o Options) Limit(ctx context.Context, p model.Problem, times []float64) (Trajectory, error) {
	in, err := o.integration(p, times)
	if err != nil {
		return Trajectory{}, err
	}
	if sys, ok := in.System.(*teacher.System); ok {
		sys.TrackRegret()
	}
	passes, combine := in.passes()
	var solutions []Trajectory
	var divergence error
	var progress float64
	for i, pass := range passes {
		in.System = pass.System
		visit := in.meter(progress, progress+pass.share)
		if i == 0 {
			visit = in.watch(ctx, visit)
		}
		solution, err := in.solve(ctx, pass.tolerance, visit, times)
		if err != nil && !errors.Is(err, model.ErrDiverged) {
			return Trajectory{}, err
		}
		divergence = cmp.Or(divergence, err)
		times = times[:len(solution.Points)]
		solutions = append(solutions, solution)
		progress += pass.share
	}
	return in.merge(solutions, combine), divergence
}

// pass is one of the solutions from which a limit and its error are estimated.
type pass struct {
	system.System
	tolerance float64
	share     float64 // of the work
}

// combiner turns the values of one quantity in each pass into an estimate and its error.
type combiner = func(values []float64) (value, err float64)

func (in *integration) passes() (passes []pass, _ combiner) {
	if sys, ok := in.System.(*network.Equations); ok { // Its quadrature errs more than the solver does.
		replicas := sys.Replicas()
		for _, replica := range replicas {
			passes = append(passes, pass{replica, fineTolerance, 1 / float64(len(replicas))})
		}
		return passes, sys.Combine
	}
	passes = []pass{{in.System, fineTolerance, 0.7}, {in.System, coarseTolerance, 0.3}}
	return passes, func(values []float64) (float64, float64) {
		return values[0], math.Abs(values[1]-values[0]) + coarseTolerance*math.Abs(values[0])
	}
}

// merge combines the solutions at the times that all of them reached. The last one reached the fewest.
func (in *integration) merge(solutions []Trajectory, combine combiner) Trajectory {
	over := func(get func(Trajectory) float64) (float64, float64) {
		var values []float64
		for _, solution := range solutions {
			values = append(values, get(solution))
		}
		return combine(values)
	}
	first, n := solutions[0], len(solutions[len(solutions)-1].Points)
	result := Trajectory{Slid: first.Slid[:n], Sides: first.Sides[:n], Warnings: scanWarnings(in.problem, in.horizon)}
	for i, point := range first.Points[:n] {
		errs := model.Point{T: point.T}
		for _, q := range in.problem.Quantities() {
			value, err := over(func(s Trajectory) float64 { return s.Points[i].Get(q) })
			if err == 0 && result.Warnings != nil { // A scan that finds nothing does not show that nothing is there.
				err = margin.ScanMass * point.T
			}
			point.Set(q, value)
			errs.Set(q, err)
		}
		regret, _ := over(func(s Trajectory) float64 { return s.Regret[i] })
		result.Points = append(result.Points, point)
		result.Errors = append(result.Errors, errs)
		result.Regret = append(result.Regret, regret)
		if first.Units == nil {
			continue
		}
		units := first.Units[i] // Each entry is overwritten once it has been read.
		for j, row := range units.Gram {
			overlap, err := over(func(s Trajectory) float64 { return s.Units[i].Overlaps[j] })
			units.Overlaps[j], units.Error = overlap, max(units.Error, err)
			for k := range row {
				row[k], err = over(func(s Trajectory) float64 { return s.Units[i].Gram[j][k] })
				units.Error = max(units.Error, err)
			}
		}
		result.Units = append(result.Units, units)
	}
	return result
}

// Curve is [Limit] for a figure or a search. It solves the ODE once, with a local
// error of 1e-8 (for a network, 1e-5), and gives no estimate of its error.
func Curve(ctx context.Context, p model.Problem, times []float64) ([]model.Point, error) {
	const tolerance = 1e-8
	in, err := Options{}.integration(p, times)
	if err != nil {
		return nil, err
	}
	solution, err := in.solve(ctx, tolerance, in.watch(ctx, in.meter(0, 1)), times)
	return solution.Points, err
}
