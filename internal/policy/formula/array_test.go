package formula

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/num/array"
	"github.com/margincheck/margincheck/model"
)

func TestArraysHaveTheBitsOfClosures(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := grammar{allNames, wildForms()}
		text := pick(t, []func(*rapid.T, int) string{g.number, g.condition})(t, 3)
		p, program := mustCompile(t, text), array.NewProgram(&array.Portable, nil)
		var states [5]model.State
		in := Lanes{
			Time: new(float64), D: 4, Margin: new(array.Vector), Queries: new(array.Vector),
			Overlap: new(array.Vector), Perp: new(array.Vector), Norm2: new(array.Vector),
		}
		got := p.Append(program, in)
		for range 2 { // Nothing may be left over from the step before.
			*in.Time = spread(t, 0, 4)
			for i := range states {
				states[i] = drawState(t)
				states[i].T = *in.Time
				s := states[i]
				in.Margin[i], in.Queries[i] = float64(i)*spread(t, -1, 1), in.D*s.Queries
				in.Overlap[i], in.Perp[i], in.Norm2[i] = s.Overlap, s.Perp, s.Norm2
			}
			program.Run(len(states))
			for i, s := range states {
				want := p.root.eval(s, in.Margin[i])
				if got[i] != want && !(math.IsNaN(got[i]) && math.IsNaN(want)) || p.Condition() && want*(1-want) > 0 {
					t.Fatalf("%s = %g at %+v and the margin %g, but the array has %g",
						text, want, s, in.Margin[i], got[i])
				}
			}
		}
	})
}
