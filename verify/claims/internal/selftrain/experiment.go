package selftrain

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/selftrain"
	"github.com/margincheck/margincheck/internal/selftrain/study"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// estimate is an outside mean and its standard error.
type estimate [2]float64

const outsideRuns = 40

// outsideTable was measured by an independent implementation, in per cent. Never rewrite it from our own output.
var outsideTable = []struct {
	method              selftrain.Method
	accuracy, gain, ece estimate
}{
	{study.Source, estimate{60.36, 0.27}, estimate{1.85, 0.49}, estimate{23.31, 0.26}},
	{selftrain.Vanilla, estimate{58.51, 0.59}, estimate{}, estimate{30.15, 0.63}},
	{selftrain.UVTE, estimate{59.48, 0.45}, estimate{0.98, 0.23}, estimate{28.92, 0.47}},
	{selftrain.AnCon, estimate{58.72, 0.55}, estimate{0.22, 0.07}, estimate{29.88, 0.58}},
	{selftrain.AnConCounts, estimate{60.14, 0.41}, estimate{1.63, 0.28}, estimate{29.93, 0.42}},
	{selftrain.ELR, estimate{59.18, 0.54}, estimate{0.68, 0.15}, estimate{33.41, 0.55}},
	{selftrain.GCE, estimate{57.69, 0.71}, estimate{-0.82, 0.23}, estimate{30.82, 0.78}},
	{selftrain.GCEAnCon, estimate{58.03, 0.65}, estimate{-0.48, 0.19}, estimate{30.39, 0.69}},
	{selftrain.NRC, estimate{82.40, 0.12}, estimate{23.89, 0.59}, estimate{9.44, 0.11}},
	{selftrain.NRCAnCon, estimate{78.41, 0.22}, estimate{19.90, 0.54}, estimate{13.28, 0.19}},
	{study.Supervised, estimate{83.69, 0.08}, estimate{25.18, 0.58}, estimate{1.26, 0.05}},
}

func experimentClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "selftrain/experiment", Source: claim.Derived, FullOnly: true,
		Statement: "On shifted Gaussians AnCon adds under one point of accuracy to vanilla self-training, " +
			"lowers that of NRC, and breaks the bound of Theorem 3.1.",
		Sides: [2]string{"every method on simulated domains", "figures from an independent implementation"},
	}, experiment, study.Experiment{Shift: 1, Runs: 160}, map[string]study.Experiment{
		"the shift is 10% too small": {Shift: 0.9, Runs: 16},
	})
}

func experiment(t *claim.T, e study.Experiment) {
	e.Options, e.Imbalance = study.DefaultOptions(), 1
	e.Seed, e.Workers = t.Seed, t.Workers
	var s sample
	claim.Require(e.Each(t.Ctx, func(r study.Replicate) { s = append(s, r) }))
	s.againstTable(t)
	s.againstFindings(t)
	s.signs(t)
}

type sample []study.Replicate

func (s sample) percent(m selftrain.Method, of func(study.Row) stats.Moments) check.Sampled {
	return claim.Mean(s, func(r study.Replicate) float64 { return 100 * of(study.Find(r.Rows, m)).Mean() })
}

// gap is the paired difference in accuracy of a from b, in points.
func (s sample) gap(a, b selftrain.Method) check.Sampled {
	return claim.Mean(s, func(r study.Replicate) float64 {
		return 100 * (study.Find(r.Rows, a).Accuracy.Mean() - study.Find(r.Rows, b).Accuracy.Mean())
	})
}

func (s sample) finding(name string) check.Sampled {
	return claim.Mean(s, func(r study.Replicate) float64 { return r.Findings[name] })
}

// agrees combines both standard errors, and allows half a unit of the outside value's last digit.
// No run of ours can shrink the outside error, so that sets the resolution.
func agrees(name string, ours check.Sampled, outside estimate, unit float64) verify.Check {
	// The outside error is at least that of 40 runs with our spread: some values
	// come with none, and 40 runs tend to understate the spread of a skewed gain.
	outsideSE := max(outside[1], ours.SE*math.Sqrt(float64(ours.Runs)/outsideRuns))
	ours.SE, ours.Systematic = math.Hypot(ours.SE, outsideSE), unit/2
	return ours.Agrees(name, outside[0], 12*outsideSE+unit)
}

func (s sample) againstTable(t *claim.T) {
	const unit = 0.01
	for _, row := range outsideTable {
		accuracy := s.percent(row.method, func(r study.Row) stats.Moments { return r.Accuracy })
		ece := s.percent(row.method, func(r study.Row) stats.Moments { return r.ECE })
		t.Add(
			agrees(fmt.Sprintf("%s: accuracy", row.method), accuracy, row.accuracy, unit),
			agrees(fmt.Sprintf("%s: calibration error", row.method), ece, row.ece, unit))
		if row.method != selftrain.Vanilla {
			gain := s.gap(row.method, selftrain.Vanilla)
			t.Add(agrees(fmt.Sprintf("%s: gain on vanilla", row.method), gain, row.gain, unit))
		}
	}
	topShare := func(r study.Row) stats.Moments { return r.TopShare }
	t.Add(
		agrees("lead of uvte on ancon", s.gap(selftrain.UVTE, selftrain.AnCon), estimate{0.76, 0.18}, unit),
		agrees("lead of nrc on nrc-ancon", s.gap(selftrain.NRC, selftrain.NRCAnCon), estimate{3.99, 0.20}, unit),
		agrees("source: the top class's share", s.percent(study.Source, topShare), estimate{44}, 1),
		agrees("ancon: the top class's share", s.percent(selftrain.AnCon, topShare), estimate{50}, 1))
}

func (s sample) againstFindings(t *claim.T) {
	for _, row := range []struct {
		name    string
		outside estimate
		unit    float64
	}{
		{"bayes_accuracy", estimate{0.845}, 1e-3},
		{"no_vote", estimate{0.26}, 1e-2},
		{"split_votes", estimate{0.0003}, 1e-4},
		{"vote_correlation", estimate{1}, 1e-3},
		{"covered", estimate{0.40}, 1e-2},
		{"ensemble_error", estimate{0.078}, 1e-3},
		{"independent_tail", estimate{0.018}, 1e-3},
		{"bound_exceeded", estimate{0.494, 0.004}, 1e-3},
		{"best_noise_ratio", estimate{0.984, 0.002}, 1e-3},
		{"noise_ratio", estimate{0.995, 0.001}, 1e-3},
		{"true_best_noise_ratio", estimate{0.9998, 0.0001}, 1e-4},
		{"true_noise_ratio", estimate{1.009, 0.002}, 1e-3},
	} {
		t.Add(agrees(row.name, s.finding(row.name), row.outside, row.unit))
	}
	aboveOne := func(name string, outsideCount float64) verify.Check {
		ours := claim.Mean(s, func(r study.Replicate) float64 { return numeric.Indicator(r.Findings[name] > 1) })
		p := outsideCount / outsideRuns
		return agrees("share of runs with "+name+" > 1", ours, estimate{p, math.Sqrt(p * (1 - p) / outsideRuns)}, 0)
	}
	t.Add(aboveOne("noise_ratio", 3), aboveOne("true_noise_ratio", 32))
}

// signs are the unwelcome results that the documentation states.
func (s sample) signs(t *claim.T) {
	tailGap := claim.Mean(s, func(r study.Replicate) float64 {
		return r.Findings["independent_tail"] - r.Findings["ensemble_error"]
	})
	held := claim.Mean(s, func(r study.Replicate) float64 { return 1 - r.Findings["bound_exceeded"] })
	t.Add(
		s.gap(selftrain.AnCon, selftrain.Vanilla).Below("ancon gains under a point on vanilla", 1),
		s.gap(selftrain.NRCAnCon, selftrain.NRC).Below("nrc-ancon is below nrc", 0),
		s.gap(selftrain.Vanilla, selftrain.GCEAnConCounts).Below("vanilla is below gce-ancon-counts", 0),
		s.gap(selftrain.NRCAnConCounts, selftrain.NRCAnCon).Below("nrc-ancon-counts is below nrc-ancon", 0),
		tailGap.Below("the tail of independent votes is below the error", 0),
		held.Below("the bound holds at under 60% of the points that it covers", 0.6))
}
