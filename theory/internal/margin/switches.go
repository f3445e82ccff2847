package margin

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
)

// Switches holds the parts of a problem that declare jumps in the state.
type Switches []model.Switched

// SwitchesOf returns nil if neither the policy nor the rule declares a switch.
func SwitchesOf(p model.Problem) (parts Switches) {
	for _, part := range [...]any{p.Policy, p.Rule} {
		if switched, ok := part.(model.Switched); ok && len(switched.Switches(nil, p.Start())) > 0 {
			parts = append(parts, switched)
		}
	}
	return parts
}

// Append appends the value of every switch at a state.
func (w Switches) Append(dst []float64, s model.State) []float64 {
	for _, part := range w {
		dst = part.Switches(dst, s)
	}
	return dst
}

// WithSigns adds the sign of each variable, which a formula may need to keep.
func (w Switches) WithSigns() Switches { return append(slices.Clip(w), signs{}) }

type signs struct{}

func (signs) Switches(dst []float64, s model.State) []float64 {
	if s.Memory == nil {
		return dst
	}
	return append(dst, s.Memory[:]...)
}

// Term is one point of a finite difference of order k: f⁽ᵏ⁾(0) ≈ Σ Weight·f(Offset·h)/hᵏ.
type Term struct{ Offset, Weight float64 }

// Stencils lists the differences for one derivative, the best first.
type Stencils [][]Term

// FirstDerivative holds the central, forward and backward differences with an error in h².
var FirstDerivative = Stencils{
	{{1, 0.5}, {-1, -0.5}},
	{{0, -1.5}, {1, 2}, {2, -0.5}},
	{{0, 1.5}, {-1, -2}, {-2, 0.5}},
}

// SecondDerivative is likewise for a function that is 0 at the offset 0, whose term is left out.
var SecondDerivative = Stencils{
	{{1, 1}, {-1, 1}},
	{{1, -5}, {2, 4}, {3, -1}},
	{{-1, -5}, {-2, 4}, {-3, -1}},
}

// Choose returns a stencil, and a spacing of at most h, that spans no switch along a line of states.
// In a window too narrow for one it returns none: a solution is there too briefly for the derivative to matter.
func (w Switches) Choose(stencils Stencils, h float64, line func(x float64) model.State) ([]Term, float64) {
	here := w.Append(nil, line(0))
	crosses := func(term Term) bool { return here != nil && !ode.SameSide(here, w.Append(nil, line(term.Offset*h))) }
	for range 3 {
		for _, stencil := range stencils {
			if !slices.ContainsFunc(stencil, crosses) {
				return stencil, h
			}
		}
		h /= 16
	}
	return nil, h
}

// Hub is one number through which the drift reads the state.
type Hub struct {
	Value  *float64
	Shift  float64   // the spacing of its finite difference
	Column []float64 // of the Jacobian
}

// Differentiate adds the derivative of a drift in each hub to that hub's column. It moves one hub at a time,
// and then calls state and drift. The drift has the rate of queries at that index. It also reports
// whether the band of queries closes on a stencil, since the true Jacobian is then unbounded.
func (av *Averager) Differentiate(hubs []Hub, stencils Stencils, queries int,
	state func() model.State, drift func(s model.State, offset float64, dy []float64) error,
) (closes bool, _ error) {
	dy := make([]float64, len(hubs[0].Column))
	for _, hub := range hubs {
		if hub.Shift < 1e-100 {
			continue
		}
		origin := *hub.Value
		line := func(x float64) model.State {
			*hub.Value = origin + x
			return state()
		}
		stencil, h := av.switches.Choose(stencils, hub.Shift, line)
		least, most := 1.0, 0.0
		for _, term := range stencil {
			if err := drift(line(term.Offset*h), term.Offset, dy); err != nil {
				return false, err
			}
			floats.AddScaled(hub.Column, term.Weight/h, dy)
			least, most = min(least, dy[queries]), max(most, dy[queries])
		}
		closes = closes || least == 0 && most > 1e-12 // Less may be a tail that leaves the range of the integrals.
		line(0)
	}
	return closes, nil
}
