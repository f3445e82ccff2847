package wellformed

import (
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
)

const (
	// A smaller jump, relative to values above 1, may be rounding, and harms no integral.
	leastJump = 1e-9
	// A declared jump may be this far from the real one, relatively.
	slack = 1e-9
)

func differ(a, b float64) bool { return math.Abs(a-b) > leastJump*max(1, math.Abs(a)) }

// eachJump calls found with the two sides of each jump of f that the grid shows, until it fails.
func eachJump(f func(float64) float64, grid []float64, found func(before, after float64) error) error {
	atFrom := f(grid[0])
	for i, to := range grid[1:] {
		atTo := f(to)
		before, after, ok := numeric.Jump(f, grid[i], to, atFrom, atTo)
		if ok && differ(f(before), f(after)) {
			if err := found(before, after); err != nil {
				return err
			}
		}
		atFrom = atTo
	}
	return nil
}

func (p prober) edges() error {
	for _, s := range p.states {
		const marker = -7.0
		edges := p.policy.(model.Edged).Edges([]float64{marker}, s)
		if len(edges) == 0 || edges[0] != marker {
			return fmt.Errorf("at t = %.6g, Edges did not append to dst", s.T)
		}
		for _, scale := range []float64{math.Sqrt(s.Norm2), -math.Sqrt(s.Norm2)} {
			at := func(u float64) float64 { return p.eval(s, scale*u) }
			err := eachJump(at, fineSizes, func(_, u float64) error {
				near := func(edge float64) bool { return math.Abs(math.Abs(edge/scale)-u) <= slack*u }
				if slices.ContainsFunc(edges[1:], near) {
					return nil
				}
				return fmt.Errorf("at t = %.6g, %s jumps at margin = %.9g, but Edges gave %.9g",
					s.T, p.name, scale*u, edges[1:])
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// between returns the state at a fraction of the way from a to b.
func between(a, b model.State, fraction float64) model.State {
	mix := func(x, y float64) float64 { return x + fraction*(y-x) }
	s := model.State{T: mix(a.T, b.T), Norm2: mix(a.Norm2, b.Norm2), Queries: mix(a.Queries, b.Queries)}
	s.Memory = new(model.Memory)
	for i := range s.Memory {
		s.Memory[i] = mix(a.Memory[i], b.Memory[i])
	}
	return withAngle(s, mix(a.Angle(), b.Angle()))
}

// jumps follows the probability of fixed margins from each state to the next.
func (p prober) jumps() error {
	// The first fraction is not 0, since a jump at the very start needs no notice.
	fractions := []float64{1e-6, 1. / 8, 2. / 8, 3. / 8, 4. / 8, 5. / 8, 6. / 8, 7. / 8, 1}
	for i, to := range p.states[1:] {
		from := p.states[i]
		if timed, ok := p.policy.(model.Timed); ok && !(timed.NextJump(from.T) > from.T) {
			return fmt.Errorf("NextJump(%g) is %g, which is not later", from.T, timed.NextJump(from.T))
		}
		for _, margin := range margins(from) {
			prob := func(fraction float64) float64 { return p.eval(between(from, to, fraction), margin) }
			err := eachJump(prob, fractions, func(before, after float64) error {
				return p.declared(from.T, between(from, to, before), between(from, to, after), margin)
			})
			if err != nil {
				return err
			}
		}
		fractions[0] = 0
	}
	return nil
}

// declared tests a jump between two adjacent states, which came after the time since.
func (p prober) declared(since float64, before, after model.State, margin float64) error {
	differs := func(a, b model.State, margin float64) bool {
		return differ(p.eval(a, margin), p.eval(b, margin))
	}
	if !differs(before, after, margin*(1+1e-4)) || !differs(before, after, margin*(1-1e-4)) {
		return nil // An edge moved past this one margin.
	}
	timed, isTimed := p.policy.(model.Timed)
	switched, isSwitched := p.policy.(model.Switched)
	if isSwitched && switchesNear(switched, before, after) {
		return nil
	}
	onlyLater := before
	onlyLater.T = after.T
	switch inTime := differs(before, onlyLater, margin); {
	case inTime && isTimed && !announces(timed, since, after.T):
		return fmt.Errorf("at margin = %.6g, %s jumps at t = %.9g, but NextJump passes over that time",
			margin, p.name, after.T)
	case !inTime && isSwitched:
		return fmt.Errorf("at margin = %.6g, %s jumps at t = %.6g, with q = %.6g, m = %.6g and %.6g queries, "+
			"but none of its Switches changes sign there",
			margin, p.name, after.T, after.Norm2, after.Overlap, after.Queries)
	}
	return nil
}

// switchesNear reports whether a switch changes sign between two states, or within the slack of them.
func switchesNear(switched model.Switched, before, after model.State) bool {
	here := switched.Switches(nil, before)
	nearby := []model.State{after}
	for _, f := range []float64{1 - slack, 1 + slack} {
		later, longer, spent := after, after, after
		later.T, longer.Norm2, spent.Queries = f*after.T, f*after.Norm2, f*after.Queries
		nearby = append(nearby, withAngle(after, f*after.Angle()), later, withAngle(longer, after.Angle()), spent)
		for i := range after.Memory {
			moved, memory := after, *after.Memory
			memory[i] *= f
			moved.Memory = &memory
			nearby = append(nearby, moved)
		}
	}
	crossed := func(s model.State) bool { return !ode.SameSide(here, switched.Switches(nil, s)) }
	return slices.ContainsFunc(nearby, crossed)
}

// announces reports whether the jumps that NextJump lists after since include t.
func announces(timed model.Timed, since, t float64) bool {
	const most = 1000
	jump := since * (1 - slack)
	for range most {
		jump = timed.NextJump(jump)
		if !(jump < t*(1-slack)) {
			return jump <= t*(1+slack)
		}
	}
	return timed.NextJump(t*(1-slack)) <= t*(1+slack)
}
