package margin

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
)

// threshold is a perceptron whose gain jumps at h = at, and does not say so.
type threshold struct {
	model.Perceptron
	at float64
}

func (r threshold) Gain(h float64) float64 { return r.Perceptron.Gain(h - r.at) }

// undeclared is a rule of the state, whose gain jumps at h = at·√q.
type undeclared struct {
	model.Hebb
	at float64
}

func (r undeclared) At(s model.State) model.Rule { return threshold{at: r.at * math.Sqrt(s.Norm2)} }

// The scan of a fixed gain covers 1e-9 < h < 1e6. That of a rule of the state covers 1e-6·sin θ < u < Farthest.
func TestAScanFindsAKinkAtAnyMargin(t *testing.T) {
	const cosec = 100
	for _, root := range []float64{1e-4, 1e4} {
		for rule, want := range map[model.Rule]float64{
			threshold{at: 1.1e-9}: 1.1e-9 / root, threshold{at: 0.9e6}: 0.9e6 / root,
			undeclared{at: 1.1e-6 / cosec}: 1.1e-6 / cosec, undeclared{at: 10}: 10,
		} {
			if got := studentOf(rule, root, cosec).NextKink(want * 0.999); !(math.Abs(got/want-1) < 1e-9) {
				t.Errorf("at √q = %g the kink at u = %g is found at %g", root, want, got)
			}
		}
	}
}

// declared is a rule that takes no step, and lists these kinks.
type declared []float64

func (declared) Loss(float64) float64 { return 0 }
func (declared) Gain(float64) float64 { return 0 }
func (r declared) Kinks() []float64   { return r }

func TestDeclaredKinksMayComeInAnyOrderAndForm(t *testing.T) {
	rule := declared{2, 0, math.Inf(-1), -1, math.NaN()}
	if got := NewLearner(model.Problem{Rule: rule}).kinks; !slices.Equal(got, []float64{1, 2}) {
		t.Errorf("the kinks are %g", got)
	}
}

// ticking declares a jump at each whole time.
type ticking struct{ model.All }

func (ticking) NextJump(t float64) float64 { return math.Floor(t) + 1 }

func TestAdvanceKeepsTheDocumentedLimitOnJumps(t *testing.T) {
	still := ode.System{
		F:         func(_ float64, _, dy []float64) error { dy[0] = 0; return nil },
		Tolerance: func(_, dst []float64) { dst[0] = 1 },
	}
	for jumps, stalls := range map[float64]bool{20000: false, 20002: true} {
		err := Advance(t.Context(), ode.NewSolver(still, 0, []float64{0}), model.Problem{Policy: ticking{}}, jumps)
		if _, stalled := errors.AsType[*ode.StallError](err); stalled != stalls || !stalled && err != nil {
			t.Errorf("%g jumps: got %v", jumps, err)
		}
	}
}
