package verify_test

import (
	"math"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

const (
	pass, unresolved, fail = verify.Pass, verify.Unresolved, verify.Fail
	m, q                   = model.Overlap, model.Norm2
)

// From d = 100 and 400 the intercept is (4 y₄₀₀ − y₁₀₀)/3. Under regular(…, 1) this is its standard error.
var pairSE = math.Hypot(4./20, 1./10) / 3 / math.Sqrt(worldRuns-1)

func TestTheLimitIsTestedAtZStandardErrors(t *testing.T) {
	pair := func(a, b float64) *world { return newWorld(q, regular(a, b, 0, 1), 100, 400) }
	c := pair(0.003, 0.2).check(t, "limit of q")
	requireNear(t, "the extrapolated mean, less the limit", c.Got-c.Want, 0.003)
	requireNear(t, "the tolerance", c.Tolerance, z*pairSE)
	// The weighted mean of the two is a + b/250, so b/250 counts as the error of the fit.
	edge := z*pairSE + 0.1/250
	expect(t, []expectation{
		{"inside", pair(0.98*z*pairSE, 0), "limit of q", pass, ""},
		{"above", pair(1.02*z*pairSE, 0), "limit of q", fail,
			"another value: their bias is 0.0088 at d = 100, and still 0.0088 at d = 400"},
		{"below", pair(-1.02*z*pairSE, 0), "limit of q", fail, "another value"},
		{"inside the fit's error", pair(0.99*edge, -0.1), "limit of q", pass, ""},
		{"outside it", pair(1.01*edge, -0.1), "limit of q", fail, "another value"},
		{"a large 1/d² term", newWorld(q, regular(0, 5, 900, 0.1)), "limit of q", pass, ""},
		{"which hides no error", newWorld(q, regular(-0.02, 5, 900, 0.1)), "limit of q", fail, "another value"},
		{"wild below d = 32", newWorld(q, regular(0, 0, 0, 1), 31, 100, 400).with(wildBelow(32)), "limit of q", pass,
			""},
		{"d = 32 is judged", newWorld(q, regular(0, 0, 0, 1), 16, 32, 400).with(wildBelow(32)), "limit of q", pass, ""},
		{"wild at d = 32", newWorld(q, regular(0, 0, 0, 1), 32, 400).with(wildBelow(33)), "limit of q", unresolved,
			"settle"},
		{"one dimension from 32 up", newWorld(q, regular(0, 0, 0, 1), 31, 400), "limit of q", unresolved,
			"2 dimensions of at least 32"},
		{"two dimensions from 32 up", newWorld(q, regular(0, 0, 0, 1), 32, 400), "limit of q", pass, ""},
		{"an infinite run", newWorld(q, regular(math.Inf(1), 0, 0, 1)), "limit of q", fail, "not finite"},
		{"19 runs", newWorld(q, regular(1, 0, 0, 0)).with(runs(19)), "limit of q", unresolved, "at least 20"},
		{"20 runs", newWorld(q, regular(1, 0, 0, 0)).with(runs(20)), "limit of q", fail, "another value"},
	})
}

func TestTheShortestFitThatAgreesIsShown(t *testing.T) {
	var x, se []float64
	dims := []int{100, 200, 400, 800}
	for _, d := range dims {
		x, se = append(x, 1/float64(d)), append(se, 1/math.Sqrt(float64(d*(worldRuns-1))))
	}
	for degree, curvature := range map[int]float64{1: 0, 2: 5000} {
		o := newWorld(q, regular(0, 1, curvature, 1), dims...).study(t).Orders[q]
		requireNear(t, "the standard error", o.ExtrapolatedSE, stats.Coefficient(x, x, se, degree, 0).SE)
	}
}

func TestTooFewRunsStillShowTheirEstimates(t *testing.T) {
	study := newWorld(q, regular(0, 8, 0, 0), 100, 200, 400).with(runs(2)).study(t)
	requireNear(t, "the extrapolated mean", study.Orders[q].Extrapolated, 9)
	requireNear(t, "the gap at the largest d", study.Checks[q].Got-study.Checks[q].Want, 0.02)
}

func runs(n int) func(*world) { return func(w *world) { w.design.Sim.Runs = n } }

func wildBelow(least float64) func(*world) {
	return func(w *world) {
		tame := w.laws[q]
		w.laws[q] = func(d float64) (float64, float64) {
			if d < least {
				return 0, 50
			}
			return tame(d)
		}
	}
}

func TestAPassMustSeeItsResolutionOnTheQuantitysScale(t *testing.T) {
	early := func(w *world) { w.design.Sim.Times, w.limit.Mistakes = []float64{0.5}, 0.001 }
	for _, c := range []struct {
		quantity model.Quantity
		change   func(*world)
		scale    float64
	}{
		{m, func(*world) {}, 3}, // √q, and not q or m
		{q, func(*world) {}, 9},
		{model.Error, func(w *world) { w.limit.Error = 0.01 }, 0.01},
		{model.Mistakes, func(*world) {}, 0.4},
		{model.Mistakes, early, 0.05},
		{model.Queries, func(w *world) { w.limit.Queries = 0.001 }, 0.1},
		{model.Cost, func(w *world) { w.limit.Cost = 0.001 }, 0.1},
		{model.Cost, func(w *world) { w.problem.Delta = 7 }, 0.7},
	} {
		needed := (z + evidence.Power) * pairSE / c.scale
		s := min(1, 0.5/needed) // so that a resolution below 1 can pass
		for factor, want := range map[float64]verify.Verdict{0.98: unresolved, 1.04: pass} {
			w := newWorld(c.quantity, regular(0, 0, 0, s), 100, 400).with(c.change)
			w.design.Resolution = factor * s * needed
			if got := w.check(t, "limit of "+c.quantity.String()); got.Verdict != want {
				t.Errorf("%s on the scale %g, at %g of the resolution needed: %+v", c.quantity, c.scale, factor, got)
			}
		}
	}
	blunt := func(limitError float64) *world {
		return newWorld(q, regular(0, 0, 0, 100), 100, 400).with(func(w *world) { w.limitError = limitError })
	}
	expect(t, []expectation{
		{"noise", blunt(0), "limit of q", unresolved, "about 17000 runs would settle it"},
		{"systematic error", blunt(0.46), "limit of q", unresolved, "own numerical error"},
	})
}

func TestTheErrorOfTheODECounts(t *testing.T) {
	off := func(bias float64) *world {
		return newWorld(q, regular(bias, 0, 0, 0), 100, 400).with(func(w *world) { w.limitError = 1e-3 })
	}
	exact := off(0).with(func(w *world) { w.laws[q] = regular(1e-3, -0.04, 0, 0) }).study(t)
	if o, c := exact.Orders[q], exact.Checks[q]; !o.Exact || o.Verdict != pass || o.Extrapolated != 9 ||
		o.ExtrapolatedSE != 0 {
		t.Errorf("%+v", o)
	} else {
		requireNear(t, "the gap", c.Got-c.Want, 0.9e-3)
	}
	requireNear(t, "the tolerance", off(1.1e-3).check(t, "limit of q").Tolerance, 1e-3)
	noisy := off(0).with(func(w *world) {
		w.laws[q] = func(float64) (float64, float64) { return 0, 2e-3 * math.Sqrt(worldRuns-1) }
	})
	requireNear(t, "the tolerance with noise", noisy.check(t, "limit of q").Tolerance, 1e-3*(1+2*z*math.Sqrt(17)/3))
	for bias, want := range map[float64]bool{8e-11: true, 10e-11: false} { // Rounding is 1e-11 of the scale.
		if got := newWorld(q, regular(bias, 0, 0, 0)).study(t).Orders[q].Exact; got != want {
			t.Errorf("with the bias %g, exact is %t", bias, got)
		}
	}
}

// stopsAt is a policy that jumps at this time.
type stopsAt float64

func (stopsAt) Prob(model.State, float64) float64 { return 1 }
func (p stopsAt) NextJump(t float64) float64 {
	if t < float64(p) {
		return float64(p)
	}
	return math.Inf(1)
}

type cutRate struct{ stopsAt }

func (cutRate) Factor(float64) float64 { return 1 }

// switchesAt is a policy that jumps where a quantity has this value.
type switchesAt struct {
	quantity model.Quantity
	value    float64
}

func (switchesAt) Prob(model.State, float64) float64 { return 1 }
func (p switchesAt) Switches(dst []float64, s model.State) []float64 {
	return append(dst, model.Problem{}.Measure(s, 0).Get(p.quantity)-p.value)
}

func policy(p model.Policy) func(*world) { return func(w *world) { w.problem.Policy = p } }

func TestAJumpMayFallBetweenTwoSteps(t *testing.T) {
	const perStep = (4./400 + 1./100) / 3
	poisson := func(event float64) float64 { return z * z * event / worldRuns * math.Hypot(4./400, 1./100) / 3 }
	dear := func(w *world) { w.problem.Delta, w.problem.Policy = 3, stopsAt(1) }
	none := func(*world) {}
	for name, c := range map[string]struct {
		quantity  model.Quantity
		change    func(*world)
		tolerance float64
	}{
		"no jump":             {q, none, 0},
		"a jump in time":      {q, policy(stopsAt(0.5)), 9 * perStep},
		"after the horizon":   {q, policy(stopsAt(3)), 0},
		"a jump in the rate":  {q, func(w *world) { w.problem.Rate = cutRate{1} }, 9 * perStep},
		"a switch passed":     {q, policy(switchesAt{model.Queries, 0.5}), 9 * perStep},
		"a switch ahead":      {q, policy(switchesAt{model.Queries, 1}), 0},
		"a label":             {model.Queries, policy(stopsAt(1)), perStep + poisson(1)},
		"a dear label":        {model.Cost, dear, 3*perStep + poisson(3)},
		"a mistake":           {model.Mistakes, policy(stopsAt(1)), perStep + poisson(1)},
		"a fixed count":       {model.Queries, none, perStep + poisson(1)},
		"a count that is nil": {model.Queries, func(w *world) { w.limit.Queries = 0 }, poisson(1)},
	} {
		w := newWorld(c.quantity, regular(0, 1e-3, 0, 0), 100, 400).with(c.change)
		got := w.check(t, "limit of "+c.quantity.String()).Tolerance
		if !(math.Abs(got-c.tolerance) < 1e-8+1e-4*c.tolerance) {
			t.Errorf("%s: the tolerance is %g, want %g", name, got, c.tolerance)
		}
	}
}

func TestASwitchWithinTheSpreadExcusesAFailure(t *testing.T) {
	// At the least d the runs have the standard deviation 0.01.
	near := func(quantity model.Quantity, deviations float64) *world {
		w := newWorld(quantity, regular(0.05, 0, 0, 0.1))
		return w.with(policy(switchesAt{quantity, w.limit.Get(quantity) + 0.01*deviations}))
	}
	within := newWorld(q, regular(0, 0, 0, 1), 100, 400).with(policy(switchesAt{q, 8.99}))
	requireNear(t, "the tolerance, which has no allowance for a step", within.check(t, "limit of q").Tolerance,
		z*pairSE)
	nearZero := newWorld(model.Queries, regular(0.5, 0, 0, 10)).with(policy(switchesAt{model.Queries, -0.1}))
	expect(t, []expectation{
		{"just ahead", near(model.Queries, 1.9), "limit of queries", unresolved, "another horizon"},
		{"just behind", near(model.Error, -1.9), "limit of error", unresolved, "another horizon"},
		{"its slope too", near(q, -1.9), "slope of q", unresolved, "another horizon"},
		{"clear ahead", near(model.Queries, 2.1), "limit of queries", fail, "another value"},
		{"clear behind", near(model.Error, -2.1), "limit of error", fail, "another value"},
		{"out of range", nearZero, "limit of queries", fail, "another value"},
		{"others pass on", near(q, 1).with(func(w *world) { w.laws[m] = regular(0, 0, 0, 1) }), "limit of m", pass, ""},
	})
}

func TestTheSlope(t *testing.T) {
	// ln RMS has the standard error √(1/2(n − 1)), and ln d the values 0 and ±ln 4 about its mean.
	se := math.Sqrt(0.5/(worldRuns-1)) / math.Sqrt2 / math.Log(4)
	tilt := 8 * (1./100 - 1./1600) / math.Log(16)
	o := newWorld(q, falling(-0.6)).study(t).Orders[q]
	requireNear(t, "the slope", o.Slope, -0.6)
	requireNear(t, "the reach of its interval downwards", o.Slope-o.Low, 1.96*se)
	requireNear(t, "and upwards", o.High-o.Slope, 1.96*se)

	reason := newWorld(q, falling(-0.5)).check(t, "slope of q").Reason
	if !strings.HasPrefix(reason, "4.0 standard errors, plus the tilt from a term 8/d") {
		t.Errorf("got the reason %q", reason)
	}

	slope := func(power float64, dims ...int) *world { return newWorld(q, falling(power), dims...) }
	count := func(events float64) *world { return newWorld(model.Mistakes, regular(0, 0, 0, events/10)) }
	expect(t, []expectation{
		{"the law", slope(-0.5), "slope of q", pass, ""},
		{"faster", slope(-1), "slope of q", pass, ""},
		{"just within", slope(-0.5 + 0.98*(z*se+tilt)), "slope of q", pass, ""},
		{"just beyond", slope(-0.5 + 1.02*(z*se+tilt)), "slope of q", unresolved, "goes as d^(-0.43) so far"},
		{"−0.27", slope(-0.27), "slope of q", unresolved, "goes as d^(-0.27) so far"},
		{"barely falling", slope(-0.1 + 0.98*z*se), "slope of q", unresolved, "so far"},
		{"not falling", slope(-0.1 + 1.02*z*se), "slope of q", fail, "does not fall"},
		// From d = 100 to 160 the noise is 7 × 0.061 and the tilt 0.064, which just fit in ½.
		{"sharp", slope(-0.5, 100, 160), "slope of q", pass, ""},
		{"blunt", slope(-0.5, 100, 158), "slope of q", unresolved, "about 1500 runs"},
		{"steep enough to see", slope(-0.6, 100, 158), "slope of q", pass, ""},
		{"a count that varies", count(0.52), "slope of mistakes", pass, ""},
		{"one that seldom does", count(0.48), "slope of mistakes", "", ""},
		{"a bias with no spread", newWorld(q, regular(0, 1, 0, 0)), "slope of q", "", ""},
	})
}

func TestFewEventsLeaveNoSlope(t *testing.T) {
	rare := func(quantity model.Quantity, kurtosis, n int, bias float64) *world {
		return newWorld(quantity, regular(bias, 0, 0, 0.1)).with(func(w *world) {
			w.kurtosis, w.design.Sim.Runs = kurtosis, n
		})
	}
	blind := func(w *world) { w.design.Fluctuations = unpredicted }
	still := func() *world { return newWorld(q, regular(-1e-6, 0, 0, 0)).with(blind) }
	expect(t, []expectation{
		// n runs hold n/(kurtosis − 3) events.
		{"19 events", rare(q, 64, 1152, 0), "slope of q", unresolved, "too few updates"},
		{"21 events", rare(q, 50, 1000, 0), "slope of q", pass, ""},
		{"just under 20", rare(q, 31, 541, 0), "slope of q", unresolved, "too few updates"},
		{"just over 20", rare(q, 31, 539, 0), "slope of q", pass, ""},
		{"a count", rare(model.Mistakes, 100, 1200, 0), "slope of mistakes", unresolved, "too few updates"},
		{"few runs, mildly peaked", rare(q, 4, 24, 0), "slope of q", unresolved, "runs would settle it"},
		{"few runs, sharply peaked", rare(q, 6, 24, 0), "slope of q", unresolved, "too few updates"},
		{"a predicted spread", rare(q, 100, 1200, 0.5), "limit of q", fail, "another value"},
		{"none to fall back on", rare(q, 100, 1200, 0.5).with(blind), "limit of q", unresolved, "too few updates"},
		{"none, but many events", rare(q, 3, 1200, 0.5).with(blind), "limit of q", fail, "another value"},
		{"no run has moved", still(), "limit of q", unresolved, "too few updates"},
		{"and the limit is far", newWorld(q, regular(0.1, 0, 0, 0)).with(blind), "limit of q", fail, "another value"},
		{"a count that does not vary", newWorld(model.Mistakes, regular(0.1, 0, 0, 0)).with(blind),
			"limit of mistakes", fail, "another value"},
	})
}

func TestSlowConvergenceIsNoWrongLimit(t *testing.T) {
	slow := func(size, power, s float64, dims ...int) *world {
		return newWorld(q, func(d float64) (float64, float64) {
			return size * math.Pow(d/100, power), s / math.Sqrt(d)
		}, dims...)
	}
	// The spread of m is that of a run that has not yet begun to concentrate.
	beside := func(power float64) *world {
		return newWorld(q, regular(0.5, 0, 0, 1)).with(func(w *world) { w.laws[m] = falling(power) })
	}
	roughly := func(middle float64) *world {
		return newWorld(q, func(d float64) (float64, float64) {
			return map[float64]float64{100: 0.4, 400: middle, 1600: 0.2}[d], 1 / math.Sqrt(d)
		})
	}
	expect(t, []expectation{
		{"d^(−0.2)", slow(1, -0.2, 1), "limit of q", unresolved, "falls, but as d^(-0.20)"},
		{"from below", slow(-1, -0.2, 1), "limit of q", unresolved, "falls, but as d^(-0.20)"},
		{"two dimensions", slow(1, -0.11, 1, 100, 400), "limit of q", unresolved, "d^(-0.11)"},
		{"too flat to be a fall", slow(1, -0.09, 1, 100, 400), "limit of q", fail, "another value"},
		{"a fall of 3.3 errors", slow(0.048, -0.2, 1, 100, 400), "limit of q", unresolved, "d^(-0.20)"},
		{"a fall of 2.7 errors", slow(0.034, -0.2, 1, 100, 400), "limit of q", fail, "another value"},
		{"nearer a power than 1/d", roughly(0.27), "limit of q", unresolved, "falls, but"},
		{"nearer 1/d than a power", roughly(0.25), "limit of q", fail, "another value"},
		{"which a power fits, χ² = 5", newWorld(q, regular(0.02, 2, 0, 1)), "limit of q", unresolved, "falls, but"},
		{"or does not, χ² = 11", newWorld(q, regular(0.03, 3, 0, 1)), "limit of q", fail, "another value"},
		{"a wrong limit under 1/d", newWorld(q, regular(0.1, 20, 0, 1)), "limit of q", fail, "another value"},
		{"a bias that changes sign", newWorld(q, regular(-0.47, 87, 0, 1), 100, 400), "limit of q", fail,
			"another value"},
		{"a slow spread beside it", beside(-0.42), "limit of q", unresolved, "the spread of m goes as d^(-0.42)"},
		{"a lawful one", beside(-0.44), "limit of q", fail, "another value"},
	})
}

func TestALeapFromTheStartExcusesAFailure(t *testing.T) {
	from := func(rule model.Rule, eta, q0 float64) *world {
		return newWorld(q, regular(0.5, 0, 0, 1), 10, 100, 400).with(func(w *world) {
			w.problem.Rule, w.problem.Eta, w.problem.Q0, w.leap = rule, eta, q0, 0.012
		})
	}
	expect(t, []expectation{
		{"a short start", from(model.Perceptron{}, 2, 0.039), "limit of q", unresolved,
			"at d = 100 one update is longer"},
		{"one that hardly matters", from(model.Perceptron{}, 2, 0.039).with(func(w *world) { w.leap = 0.01 }),
			"limit of q", fail, "another value"},
		{"a longer one", from(model.Perceptron{}, 2, 0.041), "limit of q", fail, "another value"},
		{"a large rate", from(model.Adatron{}, 11, 1e-4), "limit of q", unresolved, "well above 1.2e+02"},
		{"a smaller one", from(model.Adatron{}, 9, 1e4), "limit of q", fail, "another value"},
		{"negative gains", from(sidedRule{-11, 0}, 1, 1), "limit of q", unresolved, "one update"},
		{"on either side", from(sidedRule{0, -11}, 1, 1), "limit of q", unresolved, "one update"},
		{"a rate that falls", from(model.Adatron{}, 11, 1).with(func(w *world) {
			w.problem.Rate = model.Anneal{Tau: 1, Power: 1}
		}), "limit of q", unresolved, "one update"},
	})
}

// sidedRule has one gain on mistakes, and another elsewhere.
type sidedRule [2]float64

func (r sidedRule) Gain(h float64) float64 { return r[int(numeric.Indicator(h > 0))] }
func (r sidedRule) Loss(h float64) float64 { return -h * r.Gain(h) }

func TestARowDescribesItsRuns(t *testing.T) {
	const n = worldRuns
	r := newWorld(q, regular(0, 3, 0, 0.4), 100, 400).study(t).Rows[2]
	sd := 0.04 * math.Sqrt(n/(n-1.0))
	requireNear(t, "the mean", r.Mean, 9.03)
	requireNear(t, "the bias", r.Bias, 0.03)
	requireNear(t, "the spread", r.SD, sd)
	requireNear(t, "the standard error", r.SE, sd/math.Sqrt(n))
	requireNear(t, "the distance", r.RMS, 0.05)
	requireNear(t, "the error of the spread", r.SDError, sd/math.Sqrt(2*(n-1)))
	// The square of a normal value has the variance 2σ⁴ + 4μ²σ².
	requireNear(t, "the error of the distance", r.RMSError, math.Sqrt((2*0.0016*0.0016+4*0.0009*0.0016)/(n-1))/(2*0.05))
	if r := newWorld(q, regular(0, 0, 0, 0)).study(t).Rows[3]; r.SDError != 0 || r.RMSError != 0 {
		t.Errorf("an exact quantity has errors: %+v", r)
	}
}

func TestFalseAlarmsAreSharedAmongAllChecks(t *testing.T) {
	w := newWorld(q, regular(0, 0, 0, 1), 100, 400)
	w.design.Alpha, w.design.Sim.Times = 0, []float64{1, 2, 3}
	requireNear(t, "the tolerance", w.check(t, "limit of q").Tolerance, stats.Critical(1e-3/(2*6*3), worldRuns)*pairSE)
}

func TestAMixtureHasNoOverlapToJudge(t *testing.T) {
	w := newWorld(q, regular(0, 0, 0, 1)).with(func(w *world) {
		w.problem.Mixture = &model.Mixture{Variances: []float64{1}, Weights: []float64{1}, Means: [][]float64{{1}}}
		w.limit.Overlap, w.design.Fluctuations = math.NaN(), unpredicted
	})
	if study := w.study(t); study.Verdict != pass || len(study.Orders) != 5 || study.Rows[0].Name != "q" {
		t.Errorf("%+v", study.Orders)
	}
}
