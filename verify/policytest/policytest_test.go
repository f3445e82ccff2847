package policytest

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/policy/wellformed"
	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/model/modeltest"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
)

func when(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

type shortReach struct{ model.Inner }

func (p shortReach) Reach(model.State) (float64, float64) { return 0.999 * p.K, math.Inf(1) }

// widening promises its present threshold for ever.
type widening struct{}

func (widening) Prob(s model.State, margin float64) float64 { return when(math.Abs(margin) < s.T) }
func (widening) Reach(s model.State) (float64, float64)     { return s.T, math.Inf(1) }

type oneEdge struct{ model.Band }

func (p oneEdge) Edges(dst []float64, _ model.State) []float64 { return append(dst, p.Hi) }

type overwriting struct{ model.Inner }

func (p overwriting) Edges([]float64, model.State) []float64 { return []float64{p.K} }

type peeking struct{ model.Policy }

func (peeking) Blind() bool { return true }

// stopping stops at t = 3, and declares the jump that next returns.
type stopping struct{ next func(t float64) float64 }

func (stopping) Prob(s model.State, _ float64) float64 { return when(s.T < 3) }
func (p stopping) NextJump(t float64) float64          { return p.next(t) }

// budgeted stops after 2d labels, and declares a switch at declared·d.
type budgeted struct{ declared float64 }

func (budgeted) Prob(s model.State, margin float64) float64 {
	return when(s.Queries < 2 && math.Abs(margin) < 1)
}

func (p budgeted) Switches(dst []float64, s model.State) []float64 {
	return append(dst, s.Queries-p.declared)
}

// twoFaults has both a missing edge and a short reach.
type twoFaults struct{ oneEdge }

func (twoFaults) Reach(model.State) (float64, float64) { return 0, math.Inf(1) }

func TestEachBrokenPromiseIsNamed(t *testing.T) {
	band := model.Band{Lo: 0.5, Hi: 1}
	for name, c := range map[string]struct {
		policy model.Policy
		want   []string
	}{
		"above 1 in a far tail": {model.PolicyFunc(func(_ model.State, w float64) float64 { return math.Abs(w) / 9 }),
			[]string{"at t = 0 and margin = 9"}},
		"NaN": {model.PolicyFunc(func(s model.State, _ float64) float64 { return s.Queries / s.T }),
			[]string{"gave NaN at t = 0 "}},
		"draws its own coin": {model.PolicyFunc(func(model.State, float64) float64 { return when(rand.IntN(2) == 0) }),
			[]string{"pure:"}},
		"short reach":       {shortReach{model.Inner{K: 1}}, []string{"reach:"}},
		"reach that lapses": {widening{}, []string{"reach:"}},
		"missing edge":      {oneEdge{band}, []string{"edges:", "margin = 0.5,"}},
		"does not append":   {overwriting{model.Inner{K: 1}}, []string{"did not append"}},
		"oracle":            {peeking{model.MyopicCost(0.1, model.Noise{})}, []string{"blind:"}},
		"jump at another time": {stopping{func(t float64) float64 { return 4 * (math.Floor(t/4) + 1) }},
			[]string{"jumps:", "t = 3,"}},
		"jump in the past": {stopping{func(float64) float64 { return 3 }}, []string{"not later"}},
		"switch elsewhere": {budgeted{2.1}, []string{"jumps:", "and 2 queries"}},
		"two faults":       {twoFaults{oneEdge{band}}, []string{"edges:", "\nreach:"}},
		"no policy":        {nil, []string{"policy"}},
	} {
		err := TestPolicy(t.Context(), c.policy)
		for _, want := range c.want {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want an error with %q", name, err, want)
			}
		}
	}
}

func problem(policy model.Policy) model.Problem {
	return model.Problem{Rule: model.Adatron{}, Policy: policy, Eta: 1, Delta: 0.1, Q0: 1}
}

// onGrid queries at every step of the runs, but at almost no other time.
type onGrid struct{}

func (onGrid) Prob(s model.State, _ float64) float64 {
	return when(math.Abs(s.T*400-math.Round(s.T*400)) < 1e-9)
}
func (onGrid) Edges(dst []float64, _ model.State) []float64 { return dst }

func TestRunsThatLeaveTheODEFail(t *testing.T) {
	design := verify.Design{Dims: []int{50, 200}, Sim: sim.Options{Runs: 100, Times: []float64{1.2345}}}
	err := TestProblem(t.Context(), problem(onGrid{}), design)
	if err == nil || !strings.Contains(err.Error(), "convergence: limit of queries") || errors.Is(err, ErrUnresolved) {
		t.Errorf("got %v, want a failed study", err)
	}
}

// halfRate buys every other label until it has d of them, which is at t = 2 in the limit.
type halfRate struct{}

func (halfRate) Prob(s model.State, _ float64) float64           { return when(s.Queries < 1) / 2 }
func (halfRate) Edges(dst []float64, _ model.State) []float64    { return dst }
func (halfRate) Switches(dst []float64, s model.State) []float64 { return append(dst, s.Queries-1) }

func TestAHorizonOnASwitchIsNoFailure(t *testing.T) {
	design := verify.Design{Dims: []int{32, 128, 512}, Sim: sim.Options{Runs: 4000, Times: []float64{2}}}
	err := TestProblem(t.Context(), problem(halfRate{}), design)
	if !errors.Is(err, ErrUnresolved) || !strings.Contains(err.Error(), "another horizon") {
		t.Errorf("got %v, want ErrUnresolved with advice", err)
	}
}

// The default study is too long for the quick tier, where the example sizes a shorter one.
func TestTheDefaultsPassASoundPolicyAndRule(t *testing.T) {
	if !evidence.FullTier() {
		t.Skip("in the full tier: set MARGINCHECK_FULL=1")
	}
	err := errors.Join(TestPolicy(t.Context(), model.Inner{K: 1}), TestRule(t.Context(), model.Hinge{}))
	if err != nil {
		t.Error(err)
	}
}

func TestTooFewRunsAreNoPass(t *testing.T) {
	design := verify.Design{Dims: []int{100, 400}, Sim: sim.Options{Runs: 5, Times: []float64{4}}}
	if err := TestProblem(t.Context(), problem(budgeted{2}), design); !errors.Is(err, ErrUnresolved) {
		t.Errorf("got %v, want ErrUnresolved", err)
	}
}

// written is a rule made of two functions. It declares no kinks.
type written struct{ gain, loss func(h float64) float64 }

func (r written) Gain(h float64) float64 { return r.gain(h) }
func (r written) Loss(h float64) float64 { return r.loss(h) }

type wrongKink struct{ written }

func (wrongKink) Kinks() []float64 { return []float64{2} }

// decaying halves its gain after t = 1, and forgets to halve its loss.
type decaying struct{ model.KinouchiCaticha }

func (decaying) At(s model.State) model.Rule {
	return written{func(float64) float64 { return 1 - when(s.T > 1)/2 }, model.Hebb{}.Loss}
}

func TestEachBrokenRuleIsNamed(t *testing.T) {
	logistic, hinge := model.Logistic{}, model.Hinge{}
	for name, c := range map[string]struct {
		rule model.Rule
		want string
	}{
		"another loss": {written{logistic.Gain, func(h float64) float64 { return 42 * h }}, "not −Loss′"},
		"off by 0.1%": {written{logistic.Gain, func(h float64) float64 { return 1.001 * logistic.Loss(h) }},
			"not −Loss′"},
		"the wrong sign": {written{logistic.Gain, func(h float64) float64 { return -logistic.Loss(h) }},
			"not −Loss′"},
		"another margin": {written{hinge.Gain, func(h float64) float64 { return hinge.Loss(h + 0.01) }},
			"not −Loss′"},
		"no loss":          {written{hinge.Gain, func(float64) float64 { return math.NaN() }}, "not −Loss′"},
		"a NaN gain":       {written{math.Sqrt, hinge.Loss}, "is NaN"},
		"a random gain":    {written{func(float64) float64 { return rand.Float64() }, hinge.Loss}, "and later"},
		"a kink elsewhere": {wrongKink{written{hinge.Gain, hinge.Loss}}, "kinks: Gain jumps at h = 1,"},
		"wrong later":      {decaying{}, "at t = 10"},
		"no rule":          {nil, "rule"},
	} {
		if err := TestRule(t.Context(), c.rule); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want an error with %q", name, err, c.want)
		}
	}
}

func TestMain(m *testing.M) { proptest.Main(m) }

func TestSoundRulesKeepTheirPromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := modeltest.Problem(^model.Feature(0)).Draw(t, "problem")
		if rapid.Bool().Draw(t, "undeclared") && p.Features()&model.StatefulRule == 0 {
			p.Rule = written{p.Rule.Gain, p.Rule.Loss}
		}
		if err := wellformed.CheckRule(t.Context(), p, 1, 0); err != nil {
			t.Fatalf("%+v: %v", p, err)
		}
	})
}

// The probe's own run must find a dimension that suits the setting.
func TestSettingsThatNeedALargeDimensionAreProbed(t *testing.T) {
	decaying, thin := problem(shortReach{model.Inner{K: 1}}), problem(shortReach{model.Inner{K: 1}})
	decaying.Decay = 1500
	thin.Spectrum = &model.Spectrum{Groups: []model.Group{{Variance: 1, Share: 1, Teacher: 1},
		{Variance: 2, Share: 1e-3, Teacher: 1}}}
	for _, p := range []model.Problem{decaying, thin} {
		design := verify.Design{Dims: []int{4000, 8000}, Sim: sim.Options{Times: []float64{0.01}}}
		if err := TestProblem(t.Context(), p, design); err == nil || !strings.HasPrefix(err.Error(), "reach:") {
			t.Errorf("%+v: got %v, want the short reach named", p, err)
		}
	}
}
