package control

import (
	"math"
	"testing"

	"github.com/margincheck/margincheck/model"
)

// gainRule is a user's rule that declares nothing. No search reads its loss.
type gainRule struct {
	name string
	gain func(h float64) float64
}

func (r *gainRule) Gain(h float64) float64 { return r.gain(h) }
func (*gainRule) Loss(float64) float64     { return math.NaN() }
func (r *gainRule) String() string         { return r.name }

// declaring is a rule with these kinks, whether or not they are true.
type declaring struct {
	model.Rule
	kinks []float64
}

func (r declaring) Kinks() []float64 { return r.kinks }

// inheriting has the methods of the perceptron, and the gain of the hinge.
type inheriting struct{ model.Perceptron }

func (inheriting) Gain(h float64) float64 { return hinge.Gain(h) }

// tiring is a squared hinge whose margin follows the norm and the angle, and whose steps shrink with the labels bought.
type tiring struct{ model.Rule }

func (tiring) At(s model.State) model.Rule {
	edge := 0.3*math.Sqrt(s.Norm2) + 0.2*s.Perp
	return declaring{
		&gainRule{gain: func(h float64) float64 { return max(edge-h, 0) / (1 + s.Queries) }}, []float64{edge},
	}
}

var (
	hinge        = &gainRule{"hinge", func(h float64) float64 { return model.Perceptron{}.Gain(h - 1) }}
	squaredHinge = &gainRule{"squared hinge", func(h float64) float64 { return max(1-h, 0) }}

	ownRules = []model.Rule{
		inheriting{}, squaredHinge,
		&gainRule{"ramp", func(h float64) float64 { return hinge.Gain(math.Abs(h + 0.3)) }},
		declaring{squaredHinge, []float64{0, -1, math.NaN(), 1}},
		&gainRule{"huber", func(h float64) float64 { return min(max(-h, 0), 0.4) }},
		&gainRule{"steep", func(h float64) float64 { return model.Logistic{}.Gain(40 * (h - 0.5)) }},
	}
)

func taskFor(rule model.Rule, objective Objective) Task {
	return Task{
		Problem: model.Problem{Rule: rule, Eta: 1, Delta: 0.1, Q0: 1}, Objective: objective, Budget: 0.6,
		Horizon: 5, Blocks: 5,
	}
}

// A search blind to the jump at h = 1 stops at 0.178936, 0.176319, 0.454118 and 0.427936.
func TestHingeReachesItsBestValues(t *testing.T) {
	t.Parallel()
	for _, rule := range []model.Rule{hinge, declaring{hinge, []float64{1}}} {
		for objective, values := range map[Objective]map[Family]float64{
			Error: {ConstantInner: 0.178699, ScheduledBand: 0.175787},
			Cost:  {ConstantInner: 0.452684, ScheduledBand: 0.427562},
		} {
			for family, r := range optimize(t, taskFor(rule, objective), ConstantInner, ScheduledBand) {
				if !(math.Abs(r.Value-values[family]) <= 5e-7) || r.Stop != Converged {
					t.Errorf("%T, %s, %s: %.7f (%s), want %.6f", rule, objective, family, r.Value,
						r.Stop, values[family])
				}
			}
		}
	}
}

func TestEveryFamilyAgreesWithItsReplay(t *testing.T) {
	t.Parallel()
	for i, rule := range ownRules {
		task := taskFor(rule, Error) // The myopic policy takes a search only under a budget.
		if i >= 3 {
			task.Objective = Cost
		}
		task.Budget, task.Horizon, task.Blocks = 0.3, 2, 2
		for family, r := range optimize(t, task, sixFamilies...) {
			searched := family != Myopic || task.Objective == Error
			if searched && !(math.Abs(r.Estimate-r.Value) <= 1e-7*r.Value) || r.Stop == Inexact {
				t.Errorf("%v, %s: expected %.9g, and got %.9g (%s)", rule, family, r.Estimate, r.Value, r.Stop)
			}
		}
	}
}

// Here only margins just short of the kink help, and the gain there is mostly rounding.
func TestMyopicBandThatOpensAtAKink(t *testing.T) {
	p := model.Problem{
		Rule: declaring{squaredHinge, []float64{1}}, Eta: 0.22779794315188115, M0: 0.4433462569299255,
		Q0: 0.2051414902171512,
	}
	r := optimize(t, Task{Problem: p, Objective: Error, Budget: 0.6, Horizon: 5.5413969105808585}, Myopic)[Myopic]
	if r.Stop != Slack || !(r.Final.Queries > 0 && r.Value <= p.Start().Angle()/math.Pi*(1+1e-12)) {
		t.Errorf("got %+v", r)
	}
}

func TestASearchThatMissesItsReplaySaysSo(t *testing.T) {
	t.Parallel()
	hidden := declaring{hinge, nil}
	for family, r := range optimize(t, taskFor(hidden, Cost), ConstantInner, ScheduledInner) {
		if r.Stop != Inexact {
			t.Errorf("%s: expected %.7g and got %.7g, but the stop is %q", family, r.Estimate, r.Value, r.Stop)
		}
	}
}

func TestAPointerToAdatronHasTheOptimum(t *testing.T) {
	value := func(rule model.Rule) float64 { return optimize(t, taskFor(rule, Cost), Optimum)[Optimum].Value }
	if got, want := value(&model.Adatron{}), value(model.Adatron{}); got != want {
		t.Errorf("got %g, want %g", got, want)
	}
}
