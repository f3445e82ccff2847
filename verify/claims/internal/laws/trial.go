package laws

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/study/laws"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// trial sets one problem's closed form against its ODE and against SGD.
type trial struct {
	problem model.Problem
	policy  string // if set, the name of the problem's policy
	// curvature bounds the term in 1/d² of an estimate, as a multiple of the
	// constant. It is about the square of twice the term in 1/d. 0 means mildCurvature.
	curvature float64
	// concentrating names the constants that get a table of concentration.
	concentrating []string
	// odeOnly names a constant that SGD shows too noisily to be judged.
	odeOnly string
	// regretResolution multiplies the resolution of the regret under label noise.
	regretResolution float64
	quick, full      effort
	// A trial with a headline shows the constants in shown.
	headline string
	shown    []shownConstant
	more     func(*claim.T) // further comparisons, if any
	spoiled  string         // the constant that a fault moves
}

// mildCurvature suits an estimate whose bias is about 1.5/d.
const mildCurvature = 9

type shownConstant struct{ name, label string }

// effort is the SGD of one tier, and the relative error that it must see.
type effort struct {
	horizon    float64
	sizes      []laws.Size
	resolution float64
}

// sizes takes pairs of a dimension and its runs.
func sizes(pairs ...int) (list []laws.Size) {
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, laws.Size{D: pair[0], Runs: pair[1]})
	}
	return list
}

// threeSided completes a claim from its trials. Its fault moves one constant of the first
// trial in the closed form and the ODE together, so that only SGD can catch it.
func threeSided(c verify.Claim, spoiled string, trials ...trial) verify.Claim {
	c.Sides = [2]string{"the closed form", "the ODE to t = 1e12, and SGD at growing d"}
	wrong := trials[0]
	wrong.spoiled = spoiled
	test := func(t *claim.T, trials []trial) {
		for _, one := range trials {
			one.test(t)
		}
	}
	return claim.New(c, test, trials, map[string][]trial{
		spoiled + " 3% off in the closed form and the ODE alike": {wrong},
	})
}

func (tr trial) test(t *claim.T) {
	p, label, e := tr.problem, labelOf(tr.problem), check.ByTier(t.Env, tr.quick, tr.full)
	if tr.policy != "" {
		p = t.WithPolicy(p, tr.policy, e.horizon)
	}
	o := sim.Options{Seed: check.Seed(t.Env, label), Workers: t.Workers}
	s := claim.Must(laws.Run(t.Ctx, p, laws.Design{Sizes: e.sizes, Horizon: e.horizon, Sim: o}))
	claim.Require(s.LimitErr)
	for _, runs := range s.Ensembles {
		if runs.Stalled > 0 {
			claim.Require(fmt.Errorf("%s: %d of %d runs stalled at d = %d", label, runs.Stalled, runs.Runs, runs.D))
		}
	}
	for _, row := range s.Rows {
		if row.Name == tr.spoiled {
			row.Value, row.Late = 1.03*row.Value, 1.03*row.Late
			row.Earlier, row.Window = 1.03*row.Earlier, 1.03*row.Window
		}
		if row.Estimate != nil {
			tr.judge(t.Under("%s", label), s, row, e.resolution)
		}
	}
	if tr.headline != "" {
		t.SetHeadline(tr.summary(s))
	}
	if tr.more != nil {
		tr.more(t)
	}
}

func (tr trial) summary(s laws.Study) evidence.Headline {
	shorten := strings.NewReplacer("e+0", "e", "e+", "e")
	window := shorten.Replace(fmt.Sprintf("%.4g to %.4g", s.Window.From, s.Window.To))
	h := evidence.Headline{Title: fmt.Sprintf("%s; both sides are read from t = %s", tr.headline, window)}
	for _, e := range s.Ensembles {
		h.Dims = append(h.Dims, e.D)
	}
	for _, shown := range tr.shown {
		row := s.Rows[slices.IndexFunc(s.Rows, func(row laws.Row) bool { return row.Name == shown.name })]
		mean := evidence.Trend{Name: shown.label, Want: inWindow(row)}
		distance := evidence.Trend{Name: "rms distance of a run"}
		if math.Abs(mean.Want/row.Value-1) > 1e-3 {
			mean.Name += fmt.Sprintf(" (%.4g at t = ∞)", row.Value)
		}
		for k, m := range row.ByDim {
			mean.Add(m.Mean(), m.SE())
			distance.Add(row.Distance(k).Value, row.Distance(k).SE)
		}
		h.Rows = append(h.Rows, mean, distance)
	}
	return h
}

// inWindow is the closed form's constant, moved by how far the ODE says that the window still is from t = ∞.
func inWindow(row laws.Row) float64 { return row.Value + row.Window - row.Late }

func (tr trial) judge(t *claim.T, s laws.Study, row laws.Row, resolution float64) {
	const noise, widest = 1e-7, 0.01
	drift := min(math.Abs(row.Late-row.Earlier)+noise*row.Scale(), widest*row.Scale())
	t.Add(check.Close(row.Name+", ODE", row.Late, row.Value, drift,
		"the change over the last two decades, which exceeds what is left; at most 1%"))
	if row.Name == tr.odeOnly || row.Until == 0 {
		return
	}
	sgd, curvature := extrapolated(s, row)
	runs := slices.MinFunc(s.Ensembles, func(a, b laws.Ensemble) int { return a.Runs - b.Runs }).Runs
	if strings.HasPrefix(row.Name, "mistakes") { // They are few, and so twice as noisy.
		resolution *= 2
	}
	if strings.HasPrefix(row.Name, "regret") { // The noisy labels scatter it.
		resolution *= tr.regretResolution
	}
	systematic := cmp.Or(tr.curvature, mildCurvature) * curvature * row.Scale()
	sampled := check.Sampled{Value: sgd.Value, SE: sgd.SE, Runs: runs, Systematic: systematic}
	t.Add(sampled.Agrees(row.Name+", SGD", inWindow(row), resolution*row.Scale()))
	if slices.Contains(tr.concentrating, row.Name) {
		concentration(t, s, row, runs)
	}
}

// extrapolated carries a row's means to d = ∞, along a + b/d. A further term c/d² would move the result by
// c times curvature. A trial bounds c, so unlike [verify.Judge] it can use dimensions below 32, which are quick.
func extrapolated(s laws.Study, row laws.Row) (estimate stats.Estimate, curvature float64) {
	var x, mean, se, planned []float64
	for k, e := range s.Ensembles {
		x, mean, se = append(x, 1/float64(e.D)), append(mean, row.ByDim[k].Mean()), append(se, row.ByDim[k].SE())
		// Weights from the sample's own spread would be correlated with its mean.
		planned = append(planned, 1/math.Sqrt(float64(e.D)*float64(e.Runs)))
	}
	weights := stats.PolynomialWeights(x, planned, 1, 0)
	for k, w := range weights {
		curvature += w * x[k] * x[k]
	}
	return stats.Combine(weights, mean, se), math.Abs(curvature)
}

// concentration has a line for each dimension after the first, with the distance
// of a run from the ODE there and at the first, and one for the rate at which it falls.
func concentration(t *claim.T, s laws.Study, row laws.Row, runs int) {
	first := row.Distance(0)
	for k, e := range s.Ensembles[1:] {
		rms := row.Distance(k + 1)
		se := math.Hypot(rms.SE, rms.Value*first.SE/first.Value)
		t.Add(check.Sampled{Value: rms.Value, SE: se, Runs: min(e.Runs, s.Ensembles[0].Runs)}.
			Below(fmt.Sprintf("%s, rms at d = %d against d = %d", row.Name, e.D, s.Ensembles[0].D), first.Value))
	}
	// A term k/d in the spread, with k up to 2, tilts the line by less than this.
	const tilt = 0.05
	var x, y, se, planned []float64
	for k, e := range s.Ensembles {
		rms := row.Distance(k)
		x, y, se = append(x, math.Log(float64(e.D))), append(y, math.Log(rms.Value)), append(se, rms.SE/rms.Value)
		planned = append(planned, 1/math.Sqrt(float64(e.Runs)))
	}
	slope := stats.Combine(stats.PolynomialWeights(x, planned, 1, 1), y, se)
	c := check.Sampled{Value: slope.Value, SE: slope.SE, Runs: runs, Systematic: tilt}
	// A pass must tell the measured slope from 0, which is no concentration.
	t.Add(c.AtMost(row.Name+", slope of rms in d", -0.5, max(0.5, -slope.Value)))
}
