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
	// A smaller jump of the probability may be rounding, and harms no integral.
	leastJump = 1e-9
	// A declared jump may be this far from the real one, relatively.
	slack = 1e-9
)

// eachJump calls found with the two sides of each jump of f that the grid shows, until it fails.
func eachJump(f func(float64) float64, grid []float64, found func(before, after float64) error) error {
	atFrom := f(grid[0])
	for i, to := range grid[1:] {
		atTo := f(to)
		if before, after, ok := numeric.Jump(f, grid[i], to, atFrom, atTo); ok && math.Abs(f(after)-f(before)) > leastJump {
			if err := found(before, after); err != nil {
				return err
			}
		}
		atFrom = atTo
	}
	return nil
}

func (p prober) edges(edged model.Edged) error {
	for _, s := range p.states {
		const marker = -7.0
		edges := edged.Edges([]float64{marker}, s)
		if len(edges) == 0 || edges[0] != marker {
			return fmt.Errorf("at t = %.6g, Edges did not append to dst", s.T)
		}
		for _, scale := range []float64{math.Sqrt(s.Norm2), -math.Sqrt(s.Norm2)} {
			err := eachJump(func(u float64) float64 { return p.policy.Prob(s, scale*u) }, fineSizes, func(_, u float64) error {
				if slices.ContainsFunc(edges[1:], func(e float64) bool { return math.Abs(math.Abs(e/scale)-u) <= slack*u }) {
					return nil
				}
				return fmt.Errorf("at t = %.6g, Prob jumps at margin = %.9g, but Edges gave %.9g", s.T, scale*u, edges[1:])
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
	return turned(s, mix(a.Angle(), b.Angle()))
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
			prob := func(fraction float64) float64 { return p.policy.Prob(between(from, to, fraction), margin) }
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
		return math.Abs(p.policy.Prob(a, margin)-p.policy.Prob(b, margin)) > leastJump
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
		return fmt.Errorf("at margin = %.6g, Prob jumps at t = %.9g, but NextJump passes over that time", margin, after.T)
	case !inTime && isSwitched:
		return fmt.Errorf("at margin = %.6g, Prob jumps at the state %+.6v, but none of its Switches changes sign there", margin, after)
	}
	return nil
}

// switchesNear reports whether a switch changes sign between two states, or within the slack of them.
func switchesNear(switched model.Switched, before, after model.State) bool {
	here := switched.Switches(nil, before)
	nearby := []model.State{after}
	for _, f := range []float64{1 - slack, 1 + slack} {
		s := after
		nearby = append(nearby, turned(s, f*s.Angle()),
			turned(model.State{T: s.T * f, Norm2: s.Norm2, Queries: s.Queries}, s.Angle()),
			turned(model.State{T: s.T, Norm2: s.Norm2 * f, Queries: s.Queries}, s.Angle()),
			turned(model.State{T: s.T, Norm2: s.Norm2, Queries: s.Queries * f}, s.Angle()))
	}
	return slices.ContainsFunc(nearby, func(s model.State) bool { return !ode.SameSide(here, switched.Switches(nil, s)) })
}

// announces reports whether the jumps that NextJump lists after since include t.
func announces(timed model.Timed, since, t float64) bool {
	const most = 1000
	jump := since * (1 - slack)
	for range most {
		if jump = timed.NextJump(jump); !(jump < t*(1-slack)) {
			return jump <= t*(1+slack)
		}
	}
	return timed.NextJump(t*(1-slack)) <= t*(1+slack)
}
