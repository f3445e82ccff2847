package theory

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
	"github.com/margincheck/margincheck/theory/internal/network"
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
type nudge struct {
	time, queries, angle, norm float64
	variables                  model.Memory
}

var anyNudge = []nudge{{time: 1}, {queries: 1}, {angle: 1}, {angle: -1}, {norm: 1}, {norm: -1}}

// variableNudges returns a nudge of each variable in each direction for which moves holds.
func variableNudges(policy model.Policy, moves func(j int, sign float64) bool) (nudges []nudge) {
	for j := range model.Variables(policy) {
		for _, sign := range [...]float64{1, -1} {
			if moves(j, sign) {
				var n nudge
				n.variables[j] = sign
				nudges = append(nudges, n)
			}
		}
	}
	return nudges
}

func (in *integration) nudged(n nudge, size, t float64, y []float64) (float64, []float64) {
	y = slices.Clone(y)
	floats.Scale(size, n.variables[:])
	in.Displace(y, size*n.angle, size*n.norm, size*n.queries*(1+t), n.variables)
	return t + size*n.time*(1+t), y
}

// watch returns a visitor that calls next, and refuses a path that lies on a switch
// which runs would leave. Without a declared switch, it looks only each time that t has doubled.
func (in *integration) watch(ctx context.Context, next visitor) visitor {
	everyNudge := slices.Concat(anyNudge, variableNudges(in.problem.Policy, func(int, float64) bool { return true }))
	if in.problem.Network != nil {
		everyNudge = []nudge{{time: 1}, {queries: 1}} // Its policy reads nothing else.
	}
	var due float64
	var queriedAtZero bool
	return func(t float64, y []float64) error {
		if err := next(t, y); err != nil || t < due {
			return err
		}
		s, nudges := in.State(t, y), everyNudge
		if s.Queries == 0 && !queriedAtZero {
			// The run is still exactly on the path, so only its next step can take it off.
			nudges = nextSteps(in.problem, s)
			if t == math.SmallestNonzeroFloat64 {
				s.T = 0 // The ODE never sees t = 0 itself, but a run does.
				first := nextSteps(in.problem, s)
				nudges, queriedAtZero = append(first, nudges...), len(first) > 0
			}
			nudges = append(nudges, nextVariableSteps(in.problem.Policy, s)...)
		}
		due = 2 * t
		if in.switches != nil {
			due = math.Nextafter(t, math.Inf(1))
		}
		// A switch along which the path slides pulls runs back, so only other switches matter.
		onSwitch := func(y []float64) bool { return in.abrupt(nudges, t, y) != nil }
		if !slices.ContainsFunc(in.slider.beside(t, y), onSwitch) {
			return nil
		}
		end := min(t+lookAhead*(1+t), in.horizon)
		due = min(end, margin.NextJump(in.problem, t))
		if !in.departs(ctx, in.abrupt(nudges, t, y), t, end, y, next) {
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
					nudge{time: 1, queries: 1, angle: angle / length, norm: (norm + stray) / length},
					nudge{time: 1, queries: 1, angle: angle / length, norm: (norm - stray) / length})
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

// nextVariableSteps returns the directions in which a single sample can move the variables.
func nextVariableSteps(policy model.Policy, s model.State) []nudge {
	rates := someRates(policy, s, someMargins(policy, s))
	return variableNudges(policy, func(j int, sign float64) bool {
		return slices.ContainsFunc(rates, func(rate model.Memory) bool { return sign*rate[j] > 0 })
	})
}

// someRates returns the rates of the variables for each outcome at ± each margin, or 0 if it cannot happen.
func someRates(policy model.Policy, s model.State, margins []float64) (rates []model.Memory) {
	if len(model.Variables(policy)) == 0 {
		return nil
	}
	remembering := policy.(model.Remembering)
	for _, size := range margins {
		for _, omega := range [...]float64{size, -size} {
			var right, wrong, skipped model.Memory
			prob := policy.Prob(s, omega)
			if prob > 0 {
				right, wrong = remembering.Rates(s, omega, true, false), remembering.Rates(s, omega, true, true)
			}
			if prob < 1 {
				skipped = remembering.Rates(s, omega, false, false)
			}
			rates = append(rates, right, wrong, skipped)
		}
	}
	return rates
}

// abrupt returns nil, unless a small nudge changes the policy or the rule at once. It then returns
// one nudge for each such change, and those along an axis, since rounding may put the path on either side.
func (in *integration) abrupt(nudges []nudge, t float64, y []float64) (found []nudge) {
	const most, change = 6, 1e-6
	margins := someMargins(in.problem.Policy, in.State(t, y))
	variables := len(model.Variables(in.problem.Policy))
	// behaviour samples the policy, the gain and the variables' rates at those margins.
	behaviour := func(t float64, y []float64) []float64 {
		s := in.State(t, y)
		values, rule := make([]float64, 0, 4*len(margins)), in.problem.RuleAt(s)
		for _, size := range margins {
			values = append(values, in.problem.Policy.Prob(s, size), in.problem.Policy.Prob(s, -size))
			values = append(values, rule.Gain(size), rule.Gain(-size))
		}
		for _, rates := range someRates(in.problem.Policy, s, margins) {
			values = append(values, rates[:variables]...)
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
		} else if (slices.Contains(anyNudge, n) || n.variables != model.Memory{}) && !slices.Contains(found, n) {
			found = append(found, n)
		}
	}
	if len(seen) == 1 {
		return nil
	}
	return found
}

// departs reports whether some nudge leads away from the path by a distance that does not
// shrink with it. A path that cannot be followed says nothing.
func (in *integration) departs(ctx context.Context, nudges []nudge, t, end float64, y []float64, visit visitor) bool {
	standStill := func(_ float64, y []float64) error { return visit(t, y) } // These paths make no progress.
	follow := func(from float64, y []float64) (model.Point, bool) {
		equation, _ := in.equation(coarseTolerance, standStill)
		solver := ode.NewSolver(equation, from, y)
		err := margin.Advance(ctx, solver, in.problem, end)
		return in.Measure(end, solver.Y), err == nil
	}
	path, ok := follow(t, y)
	distance := func(n nudge, size float64) float64 {
		other, ok := follow(in.nudged(n, size, t, y))
		if !ok {
			return math.NaN()
		}
		var variables float64
		for j, value := range path.Memory {
			variables = max(variables, math.Abs(other.Memory[j]-value)/(1+end+math.Abs(value)))
		}
		return max(variables, math.Abs(math.Log(other.Error/path.Error)), math.Abs(math.Log(other.Norm2/path.Norm2)),
			(math.Abs(other.Queries-path.Queries)+math.Abs(other.Mistakes-path.Mistakes))/(1+end))
	}
	least := 100 * coarseTolerance // A smaller distance may be the solver's own error.
	if in.problem.Network != nil {
		least = 100 * network.LoosestTolerance
	}
	return ok && slices.ContainsFunc(nudges, func(n nudge) bool {
		near := distance(n, smallNudge)
		return near > least && near > distance(n, largeNudge)/2
	})
}
