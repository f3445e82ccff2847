package theory

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

func courseOf(t *testing.T, p model.Problem) *course {
	t.Helper()
	e, err := equationsOf(p)
	if err != nil {
		t.Fatal(err)
	}
	return &course{equations: e, problem: p}
}

// An absolute nudge would be lost in the rounding of a late time.
func TestANudgeOfTimeOrQueriesGrowsWithTime(t *testing.T) {
	c := courseOf(t, model.Problem{Rule: model.Hebb{}, Policy: model.All{}, Eta: 1, Q0: 1})
	for at, want := range map[float64]float64{0: 1e-3, 1e12: 1e9} {
		later, y := c.nudged(nudge{time: 1, queries: 1}, 1e-3, at, c.start())
		if got := []float64{later - at, y[margin.Queries]}; !floats.EqualApprox(got, []float64{want, want}, 1e-9) {
			t.Errorf("at t = %g the time and the queries move by %g", at, got)
		}
	}
}

type edgedAt struct {
	model.All
	edges []float64
}

func (p edgedAt) Edges(dst []float64, _ model.State) []float64 { return append(dst, p.edges...) }

func TestMarginsFallInEachBandThatASampleCanReach(t *testing.T) {
	margins := someMargins(edgedAt{edges: []float64{0, -0.51, -0.5, 1e3, math.Inf(1)}}, model.State{Norm2: 1})
	if !slices.ContainsFunc(margins, func(size float64) bool { return 0.5 < size && size < 0.51 }) ||
		!(slices.Min(margins) > 0 && slices.Max(margins) < margin.Farthest) {
		t.Errorf("the margins are %g", margins)
	}
}

func TestTimePassesWithoutAQueryOnlyIfThePolicySkips(t *testing.T) {
	for prob, want := range map[float64]bool{0: false, 0.5: true, 1: false} {
		p := model.Problem{Rule: model.Hebb{}, Policy: model.PolicyFunc(func(model.State, float64) float64 { return prob }), Eta: 1, Q0: 1}
		if got := slices.Contains(nextSteps(p, p.Start()), nudge{time: 1}); got != want {
			t.Errorf("at the probability %g it is %t", prob, got)
		}
	}
}

// The formula for a step holds only for isotropic inputs.
func TestOtherInputsMayStepAnyWay(t *testing.T) {
	for _, p := range []model.Problem{{Spectrum: new(model.Spectrum)}, {Mixture: new(model.Mixture)}} {
		p.Rule, p.Policy, p.Eta = model.Adatron{}, model.All{}, 1
		if got := nextSteps(p, model.State{Norm2: 1, Perp: 1}); !slices.Equal(got, anyNudge) {
			t.Errorf("%+v has the steps %v", p, got)
		}
	}
}

// The student lies along the first axis, and the teacher in the plane of the first two.
// A labelled sample is (u, v, √d), and its step adds G/d times that to the student's direction.
func TestNextStepsAreTheExtremesOfARealStep(t *testing.T) {
	const d, root, theta = 1e8, 2, 1.1
	s := model.State{Norm2: root * root, Overlap: root * math.Cos(theta), Perp: root * math.Sin(theta)}
	policy := model.PolicyFunc(func(_ model.State, omega float64) float64 { return numeric.Indicator(math.Abs(omega) == 3*root) })
	for _, noise := range []model.Noise{{}, {Flip: 0.1}} {
		for _, eta := range []float64{0.02, 0.6, 5} {
			nudges := nextSteps(model.Problem{Rule: model.Hebb{}, Policy: policy, Eta: eta, Noise: noise}, s)
			var want []float64 // the bearings of the steps, in the plane of ln tan(θ/2) and ln q
			for _, u := range []float64{3, -3} {
				least := -4.0
				if noise.Flip == 0 {
					least = -u / math.Tan(theta)
				}
				for _, v := range []float64{least, 4} {
					step := eta / root / d
					w := []float64{1 + step*u, step * v, step * math.Sqrt(d)}
					length := floats.Norm(w, 2)
					turned := math.Acos((w[0]*math.Cos(theta) + w[1]*math.Sin(theta)) / length)
					want = append(want, math.Atan2(math.Log(math.Tan(turned/2)/math.Tan(theta/2)), 2*math.Log(length)))
				}
			}
			for i, bearing := range want {
				// Each step comes twice, with a slightly longer and a slightly shorter sample.
				long, short := nudges[2*i], nudges[2*i+1]
				for _, n := range []nudge{long, short} {
					if size := max(math.Abs(n.angle), math.Abs(n.norm)); !(math.Abs(math.Atan2(n.angle, n.norm)-bearing) < 1e-3) ||
						!(0.3 < size && size < 1.001) || n.time != 1 || n.queries != 1 || !(long.norm > short.norm) {
						t.Errorf("η = %g, %+v: step %d is %+v, want the bearing %g", eta, noise, i, n, bearing)
					}
				}
			}
		}
	}
}

// scaledByNorm has the gain factor·q.
type scaledByNorm struct {
	model.Hebb
	factor float64
}

func (r scaledByNorm) Gain(float64) float64        { return r.factor }
func (r scaledByNorm) At(s model.State) model.Rule { return scaledByNorm{factor: r.factor * s.Norm2} }

func TestASmoothGainOfAnySizeIsNotAbrupt(t *testing.T) {
	for _, factor := range []float64{1e-6, 1e6, -1e6} {
		c := courseOf(t, model.Problem{Rule: scaledByNorm{factor: factor}, Policy: model.All{}, Eta: 1, Q0: 1})
		if found := c.abrupt(anyNudge, 1, c.start()); found != nil {
			t.Errorf("a gain of %g is abrupt along %v", factor, found)
		}
	}
}

// fork stands still unless its last coordinate, z, is above 0. The others are ln error,
// ln q, Q and M, and then have the rates push·z^power.
type fork struct {
	equations
	push  [4]float64
	power float64
}

func (f fork) displace(y []float64, angle, _, _ float64) { y[4] += angle }

func (f fork) measure(_ float64, y []float64) (model.Point, float64) {
	return model.Point{Error: math.Exp(y[0]), Norm2: math.Exp(y[1]), Queries: y[2], Mistakes: y[3]}, 0
}

func (f fork) system(tol float64) ode.System {
	return ode.System{
		F: func(_ float64, y, dy []float64) error {
			if clear(dy); y[4] > 0 {
				floats.ScaleTo(dy[:4], math.Pow(y[4], f.power), f.push[:])
			}
			return nil
		},
		Tolerance: func(_, dst []float64) { copy(dst, slices.Repeat([]float64{tol}, len(dst))) },
	}
}

func TestAPathDepartsIfAnyQuantityMovesHoweverSmallTheNudge(t *testing.T) {
	departs := func(f fork) bool {
		c := &course{equations: f}
		return c.departs(t.Context(), anyNudge, 0, make([]float64, 5), 100, func(float64, []float64) error { return nil })
	}
	const rate = 1e-4
	for _, push := range [][4]float64{{rate}, {-rate}, {1: rate}, {1: -rate}, {2: rate}, {2: -rate}, {3: rate}, {3: -rate}, {2: rate, 3: -rate}} {
		if !departs(fork{push: push}) {
			t.Errorf("the rates %g do not depart", push)
		}
	}
	for name, f := range map[string]fork{
		"a distance like the root of the nudge": {push: [4]float64{1, 1, 1, 1}, power: 0.5},
		"a rate of queries like rounding":       {push: [4]float64{2: 1e-9}},
	} {
		if departs(f) {
			t.Errorf("%s departs", name)
		}
	}
}
