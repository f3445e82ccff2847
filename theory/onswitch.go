package theory

import (
	"context"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
	"github.com/margincheck/margincheck/theory/internal/system"
)

// A run is always a little off the ODE's path. That is harmless if the paths from nearby
// stay nearby, which can fail only where the policy or the rule changes at once under a
// tiny nudge. There the nudged path is followed, and must come closer as the nudge shrinks.
const (
	smallNudge, largeNudge = 1e-10, 1e-7
	// A nudged path is followed for this share of 1 + t.
	lookAhead = 0.1
)

// nudge is a direction in which a run can be off the path. The time and the queries are
// in units of 1 + t.
type nudge struct{ time, queries, angle, norm float64 }

var anyNudge = []nudge{{time: 1}, {queries: 1}, {angle: 1}, {angle: -1}, {norm: 1}, {norm: -1}}

func (in *integration) nudged(n nudge, size, t float64, y []float64) (float64, []float64) {
	y = slices.Clone(y)
	in.System.(system.Displaceable).Displace(y, size*n.angle, size*n.norm, size*n.queries*(1+t))
	return t + size*n.time*(1+t), y
}

// watch returns a visitor that calls next, and refuses a path that lies on a switch
// which runs would leave. Without a declared switch, it looks only each time that t has doubled.
func (in *integration) watch(ctx context.Context, next visitor) visitor {
	if _, ok := in.System.(system.Displaceable); !ok {
		return next
	}
	var due float64
	var queriedAtZero bool
	return func(t float64, y []float64) error {
		if err := next(t, y); err != nil || t < due {
			return err
		}
		s, nudges := in.State(t, y), anyNudge
		if s.Queries == 0 && !queriedAtZero {
			// The run is still exactly on the path, so only its next step can take it off.
			nudges = nextSteps(in.problem, s)
			if t == math.SmallestNonzeroFloat64 {
				s.T = 0 // The ODE never sees t = 0 itself, but a run does.
				first := nextSteps(in.problem, s)
				nudges, queriedAtZero = append(first, nudges...), len(first) > 0
			}
		}
		due = 2 * t
		if in.switches != nil {
			due = math.Nextafter(t, math.Inf(1))
		}
		nudges = in.abrupt(nudges, t, y)
		if len(nudges) == 0 {
			return nil
		}
		end := min(t+lookAhead*(1+t), in.horizon)
		due = min(end, margin.NextJump(in.problem, t))
		if !in.departs(ctx, nudges, t, end, y, next) {
			return nil
		}
		at := in.Measure(s.T, y)
		return fail.NoAnswer("at t = %.4g the ODE's path lies on a switch of the policy or the rule "+
			"(q = %.6g, error = %.6g, queries = %.6g): a run that is off it by a single step goes another way, "+
			"so the ODE does not give the limit; move the threshold off the path, or simulate",
			at.T, at.Norm2, at.Error, at.Queries)
	}
}

// someMargins returns values of |ω| across the scales, and between the edges that the policy declares.
func someMargins(policy model.Policy, s model.State) []float64 {
	const most = 32
	root := math.Sqrt(s.Norm2)
	margins := []float64{1e-3 * root, 0.3 * root, root, 3 * root}
	if edged, ok := policy.(model.Edged); ok {
		edges := edged.Edges([]float64{0}, s)
		for i := range edges {
			edges[i] = math.Abs(edges[i])
		}
		slices.Sort(edges)
		for i := 1; i < len(edges); i += 1 + len(edges)/most {
			if middle := (edges[i-1] + edges[i]) / 2; 0 < middle && middle < margin.Farthest*root {
				margins = append(margins, middle)
			}
		}
	}
	return margins
}

// nextSteps returns the directions of some single steps from a state, or none if it queries
// nothing. They can all be to one side of a switch: Adatron at η < 2 never raises q.
func nextSteps(p model.Problem, s model.State) (nudges []nudge) {
	const far, spare = 4.0, 1e-4
	skips, root := false, math.Sqrt(s.Norm2)
	eta, _ := p.EtaAt(s.T) // The drift reports a bad one.
	for _, size := range someMargins(p.Policy, s) {
		prob := (p.Policy.Prob(s, size) + p.Policy.Prob(s, -size)) / 2
		skips = skips || prob < 1
		if !(prob > 0) {
			continue
		}
		if p.Spectrum != nil || p.Mixture != nil {
			return slices.Clone(anyNudge)
		}
		for _, h := range [...]float64{size, -size} {
			u, step, cot, least := h/root, eta*p.RuleAt(s).Gain(h)/root, s.Overlap/s.Perp, -far
			if p.Noise == (model.Noise{}) {
				least = max(least, spare-u*cot) // The teacher agrees with the label.
			}
			// The sample has the coordinate v towards the teacher. At finite d its
			// length strays too, so even a reflection changes q.
			for _, v := range [...]float64{least, max(least, far)} {
				angle, norm, stray := step*(step*cot/2-v)*root/s.Perp, step*(2*u+step), spare*step*step
				length := max(math.Abs(angle), math.Abs(norm), step*step, math.SmallestNonzeroFloat64)
				nudges = append(nudges,
					nudge{1, 1, angle / length, (norm + stray) / length},
					nudge{1, 1, angle / length, (norm - stray) / length})
			}
		}
	}
	if nudges == nil {
		return nil
	}
	if skips {
		nudges = append(nudges, nudge{time: 1})
	}
	return append(nudges, nudge{queries: 1}) // A query is counted at once, and takes its time afterwards.
}

// abrupt returns nil, unless a small nudge changes the policy or the rule at once. It then returns
// one nudge for each such change, and those along an axis, since rounding may put the path on either side.
func (in *integration) abrupt(nudges []nudge, t float64, y []float64) (found []nudge) {
	const most, change = 6, 1e-6
	margins := someMargins(in.problem.Policy, in.State(t, y))
	// behaviour samples the policy and the gain at those margins.
	behaviour := func(t float64, y []float64) []float64 {
		s := in.State(t, y)
		values, rule := make([]float64, 0, 4*len(margins)), in.problem.RuleAt(s)
		for _, size := range margins {
			values = append(values, in.problem.Policy.Prob(s, size), in.problem.Policy.Prob(s, -size))
			values = append(values, rule.Gain(size), rule.Gain(-size))
		}
		return values
	}
	near := func(a, b float64) bool { return !(math.Abs(a-b) > change*(1+math.Abs(a))) }
	seen := [][]float64{behaviour(t, y)}
	for _, n := range nudges {
		nudged := behaviour(in.nudged(n, smallNudge, t, y))
		same := func(other []float64) bool { return slices.EqualFunc(nudged, other, near) }
		if len(seen) <= most && !slices.ContainsFunc(seen, same) {
			seen, found = append(seen, nudged), append(found, n)
		} else if slices.Contains(anyNudge, n) && !slices.Contains(found, n) {
			found = append(found, n)
		}
	}
	if len(seen) == 1 {
		return nil
	}
	return found
}

// departs reports whether some nudge leads away from the path by a distance that does not
// shrink with it. A path that cannot be followed says nothing: it may slide back along the switch.
func (in *integration) departs(ctx context.Context, nudges []nudge, t, end float64, y []float64, visit visitor) bool {
	standStill := func(_ float64, y []float64) error { return visit(t, y) } // These paths make no progress.
	follow := func(from float64, y []float64) (model.Point, bool) {
		solver := ode.NewSolver(in.equation(coarseTolerance, standStill), from, y)
		err := margin.Advance(ctx, solver, in.problem, end)
		return in.Measure(end, solver.Y), err == nil
	}
	path, ok := follow(t, y)
	distance := func(n nudge, size float64) float64 {
		other, ok := follow(in.nudged(n, size, t, y))
		if !ok {
			return math.NaN()
		}
		return max(math.Abs(math.Log(other.Error/path.Error)), math.Abs(math.Log(other.Norm2/path.Norm2)),
			(math.Abs(other.Queries-path.Queries)+math.Abs(other.Mistakes-path.Mistakes))/(1+end))
	}
	return ok && slices.ContainsFunc(nudges, func(n nudge) bool {
		near := distance(n, smallNudge)
		return near > 100*smallNudge && near > distance(n, largeNudge)/2
	})
}
