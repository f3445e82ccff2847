package asymptotics_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/asymptotics"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

var rules = []model.Rule{model.Adatron{}, model.Logistic{}, model.Perceptron{}, model.Hebb{}}

func myopic(rule model.Rule, eta, delta float64, noise model.Noise) model.Problem {
	return model.Problem{
		Rule: rule, Policy: model.MyopicCost(delta, noise), Eta: eta, Delta: delta, Q0: 1, Noise: noise,
	}
}

func with(p model.Problem, change func(*model.Problem)) model.Problem {
	change(&p)
	return p
}

func annealed(p model.Problem, tau float64) model.Problem {
	p.Rate = model.Anneal{Tau: tau, Power: 1}
	return p
}

// drawProbit has probit noise, flips half the time, and ρ < Δ < ½.
func drawProbit(t *rapid.T, rule model.Rule) model.Problem {
	noise := model.Noise{Sigma: logDraw(t, "sigma", 0.01, 10)}
	if rapid.Bool().Draw(t, "flips") {
		noise.Flip = logDraw(t, "rho", 1e-3, 0.4)
	}
	delta := noise.Flip + (0.5-noise.Flip)*logDraw(t, "price", 0.01, 0.95)
	return myopic(rule, logDraw(t, "eta", 0.01, 10), delta, noise)
}

func driftAt(p model.Problem, err, norm2 float64) model.Point {
	return must(theory.Drift(p, model.Point{Error: err, Norm2: norm2}.State()))
}

func TestFlippedLawsTendToTheNoiselessOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rule := rapid.SampledFrom(rules).Draw(t, "rule")
		eta, delta := logDraw(t, "eta", 0.01, 2.5), logDraw(t, "delta", 0.01, 0.49)
		rho := logDraw(t, "rho", 1e-12, 1e-6)
		clean := must(asymptotics.Of(myopic(rule, eta, delta, model.Noise{}), nil))
		flipped := must(asymptotics.Of(myopic(rule, eta, delta, model.Noise{Flip: rho}), nil))
		for _, c := range clean.Constants {
			if !strings.HasPrefix(c.Name, "mistakes") { // Those are linear under flips.
				near(t, c.Name, flipped.Value(strings.Replace(c.Name, "cost", "regret", 1)), c.Value, 1e3*rho)
			}
		}
	})
}

func TestPlateausAreZerosOfTheDrift(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProbit(t, rapid.SampledFrom(rules).Draw(t, "rule"))
		if p.Rule == (model.Hebb{}) || rapid.Bool().Draw(t, "decays") {
			p.Decay = logDraw(t, "decay", 1e-4, 1)
		}
		if rapid.Bool().Draw(t, "all") {
			p.Policy = model.All{}
		} else if p.Rule == (model.Adatron{}) && p.Noise.Flip > 0 { // Flips alone stop it above a critical η.
			p = myopic(p.Rule, 0.01, p.Delta, model.Noise{Flip: p.Noise.Flip})
			p.Eta = must(asymptotics.Of(p, nil)).Value("critical_eta") * (1 + logDraw(t, "excess", 1e-2, 10))
		}
		law := must(asymptotics.Of(p, nil))
		err, norm2 := law.Value("plateau_error"), law.Value("plateau_q")
		if p.Rule == (model.Adatron{}) {
			norm2 = 1
		}
		if math.IsNaN(norm2) { // A classical law gives only the error, so find the q at which that rests.
			low, high := 1e-20, 1e20
			for range 45 {
				norm2 = math.Sqrt(low * high)
				if driftAt(p, err, norm2).Error > 0 {
					low = norm2
				} else {
					high = norm2
				}
			}
		}
		// Each drift is set against its size a little way off.
		at, beside := driftAt(p, err, norm2), driftAt(p, err*0.99, norm2)
		if !(math.Abs(at.Error) < 1e-5*beside.Error) {
			t.Fatalf("the error drifts at %g, and at %g just below the plateau", at.Error, beside.Error)
		}
		shrinking := driftAt(p, err, 1.01*norm2).Norm2
		if p.Rule != (model.Adatron{}) && !(math.Abs(at.Norm2) < -1e-5*shrinking) {
			t.Fatalf("q drifts at %g, and at %g just above the plateau", at.Norm2, shrinking)
		}
		bayes := theory.BayesRate(p.Delta, p.Noise)
		near(t, "the Bayes rate", law.Value("bayes_rate"), bayes, 1e-11)
		if p.Policy != (model.All{}) {
			near(t, "the rate of cost", bayes+law.Value("regret_rate"), at.Cost, 1e-9)
		}
	})
}

func TestRegretNeverFalls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProbit(t, rapid.SampledFrom(rules).Draw(t, "rule"))
		law := must(asymptotics.Of(p, nil))
		if !(law.Value("regret_rate") > 0 || law.Value("regret_per_log_t") > 0) {
			t.Fatalf("the regret does not grow: %+v", law)
		}
		rate := driftAt(p, logDraw(t, "error", 1e-4, 0.99), logDraw(t, "q", 0.01, 100)).Cost
		if !(rate >= law.Value("bayes_rate")*(1-1e-9)) {
			t.Fatalf("a student costs %g, less than the Bayes rate %g", rate, law.Value("bayes_rate"))
		}
	})
}

func TestAnnealingIsBestAtTwiceItsCriticalConstant(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProbit(t, rapid.SampledFrom(rules[:2]).Draw(t, "rule"))
		critical := must(asymptotics.Of(annealed(p, 1e20), nil)).Value("critical_eta_tau")
		at := func(factor float64) (float64, error) {
			law, err := asymptotics.Of(annealed(p, factor*critical/p.Eta), nil)
			return law.Value("regret_per_log_t"), err
		}
		if _, err := at(0.999); !errors.Is(err, model.ErrNoAnswer) {
			t.Fatalf("below the critical constant: %v", err)
		}
		if best := must(at(2)); !(0 < best && best < must(at(1.9)) && best < must(at(2.1))) {
			t.Fatalf("the regret is not least at twice %g", critical)
		}
	})
}

func TestKOverTOrderings(t *testing.T) {
	const rounding = 1 + 1e-11
	rapid.Check(t, func(t *rapid.T) {
		rho, eta := 0.0, logDraw(t, "eta", 1e-2, 30)
		if rapid.Bool().Draw(t, "flips") {
			rho = logDraw(t, "rho", 1e-4, 0.49)
		}
		delta := rho + (0.5-rho)*logDraw(t, "price", 1e-4, 0.999)
		critical := must(asymptotics.CriticalKOverT(eta, delta, rho))
		best := must(asymptotics.BestKOverT(eta, delta, rho))
		k := critical.Threshold * (1 + logDraw(t, "excess", 1e-4, 100))
		other := must(asymptotics.KOverT(eta, delta, rho, k))
		near(t, "t κ", other.Threshold, k, 1e-9)
		if !(best.Z > critical.Z && other.Z > critical.Z && 0 < best.Cost && best.Cost <= other.Cost*rounding) {
			t.Fatalf("critical %+v, best %+v, other %+v", critical, best, other)
		}
		myopic, err := asymptotics.AdatronMyopic(eta, delta, rho)
		if err == nil && !(critical.Threshold <= myopic.Threshold*rounding && best.Cost <= myopic.Cost*rounding) {
			t.Fatalf("critical %+v, best %+v, myopic %+v", critical, best, myopic)
		}
	})
}

func TestExtremeNoiseGivesNumbersOrReasons(t *testing.T) {
	for _, rule := range rules {
		for _, noise := range []model.Noise{{Sigma: 1e-9}, {Sigma: 1e6}, {Flip: 1e-300}, {Flip: 0.49, Sigma: 1}} {
			for _, eta := range []float64{1e-30, 1e30} {
				p := myopic(rule, eta, 0.495, noise)
				for _, p := range []model.Problem{
					p, annealed(p, 10), with(p, func(p *model.Problem) { p.Policy, p.Decay = model.All{}, 1e6 }),
				} {
					law, err := asymptotics.Of(p, nil)
					if err != nil && !errors.Is(err, model.ErrNoAnswer) {
						t.Errorf("%+v: %v", p, err)
					}
					for _, c := range law.Constants {
						signed := strings.HasSuffix(c.Name, "exponent") || c.Name == "log_error_per_query"
						if !signed && !(c.Value >= 0) || c.Name == "plateau_error" && c.Value > 0.5 {
							t.Errorf("%+v: %+v", p, c)
						}
					}
				}
			}
		}
	}
}

func TestAProblemWithoutALawSaysWhy(t *testing.T) {
	flips, probit := model.Noise{Flip: 0.1}, model.Noise{Sigma: 0.5}
	flipped, blurred := myopic(model.Adatron{}, 2, 0.25, flips), myopic(model.Adatron{}, 2, 0.2, probit)
	for _, c := range []struct {
		problem model.Problem
		reason  string
	}{
		{myopic(model.Logistic{}, 20, 0.11, flips), "A = -253 is not positive"},
		{myopic(model.Hebb{}, 1, 0.1, flips), "for Δ ≤ ρ"},
		{myopic(model.Hebb{}, 1, 0.5, probit), "never queries"},
		{annealed(blurred, 5), "the critical 10.9784"},
		{annealed(flipped, 20), "rate schedule"},
		{annealed(myopic(model.Hebb{}, 1, 0.2, probit), 20), "rate schedule"},
		{annealed(myopic(model.Perceptron{}, 1, 0.2, flips), 20), "rate schedule"},
		{with(blurred, func(p *model.Problem) { p.Rate = model.Anneal{Tau: 20, Power: 0.5} }), "rate schedule"},
		{with(blurred, func(p *model.Problem) { p.Policy = model.KOverT{K: 20} }), "does not cover probit noise"},
		{with(flipped, func(p *model.Problem) { p.Policy, p.Delta = model.KOverT{K: 20}, 0.05 }), "linear regret"},
		{with(flipped, func(p *model.Problem) { p.Policy, p.Eta = model.KOverT{K: 20}, 1 }), "takes the ODE"},
		{with(flipped, func(p *model.Problem) { p.Policy = model.Inner{K: 1} }), "does not cover flipped labels"},
		{with(flipped, func(p *model.Problem) { p.Policy = model.MyopicCost(p.Delta, model.Noise{}) }), "no law is known"},
		{with(flipped, func(p *model.Problem) { p.Rule = model.Hinge{} }), "no law is known"},
		{
			with(flipped, func(p *model.Problem) { p.Rule, p.M0 = model.KinouchiCaticha{Noise: flips}, 0.5 }),
			"only at η = 1",
		},
		{with(flipped, func(p *model.Problem) {
			p.Spectrum = &model.Spectrum{Groups: []model.Group{{Variance: 2, Share: 1, Teacher: 1}}}
		}), "does not cover a spectrum"},
	} {
		_, err := asymptotics.Of(c.problem, nil)
		if !errors.Is(err, model.ErrNoAnswer) || !strings.Contains(err.Error(), c.reason) {
			t.Errorf("got %v, want no answer with %q", err, c.reason)
		}
	}
}

func ExampleOf() {
	noise := model.Noise{Flip: 0.1}
	p := model.Problem{
		Rule: model.Adatron{}, Policy: model.MyopicCost(0.25, noise), Eta: 1, Delta: 0.25, Q0: 1, Noise: noise,
	}
	selective, _ := asymptotics.Of(p, nil)
	p.Policy = model.All{}
	passive, _ := asymptotics.Of(p, nil)
	fmt.Printf("the error falls as %.3f/t, but with every label it stops at %.4f\n", selective.Value("t_error"),
		passive.Value("plateau_error"))
	// Output: the error falls as 5.835/t, but with every label it stops at 0.2076
}
