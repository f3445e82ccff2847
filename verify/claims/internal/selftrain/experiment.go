package selftrain

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/selftrain"
	study "github.com/margincheck/margincheck/internal/selftrain/study"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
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

func experimentClaims() []verify.Claim {
	return []verify.Claim{{
		ID: "selftrain/experiment", Source: derived, FullOnly: true,
		Statement: "On shifted Gaussians AnCon gains under a point on vanilla and costs NRC, and its votes break Theorem 3.1.",
		Sides:     [2]string{"every method on simulated domains", "figures from an independent implementation"},
		Test:      experiment(1, 160),
		Faults:    []verify.Fault{{Name: "the shift is 10% too small", Test: experiment(0.9, 16)}},
	}}
}

func experiment(shift float64, runs int) verify.Test {
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		e := study.StandardExperiment()
		e.Shift, e.Runs, e.Seed, e.Workers = shift, runs, env.Seed, env.Workers
		var s sample
		if err := e.Each(ctx, func(r study.Replicate) { s = append(s, r) }); err != nil {
			return nil, err
		}
		return slices.Concat(s.againstTable(), s.againstFindings(), s.signs()), nil
	}
}

type sample []study.Replicate

func (s sample) mean(of func(study.Replicate) float64) check.Sampled {
	var m stats.Moments
	for _, r := range s {
		m.Add(of(r))
	}
	return check.MeanOf(m)
}

func (s sample) percent(m selftrain.Method, of func(study.Score) float64) check.Sampled {
	return s.mean(func(r study.Replicate) float64 { return 100 * of(study.Find(r.Scores, m)) })
}

// gap is the paired difference in accuracy of a from b, in points.
func (s sample) gap(a, b selftrain.Method) check.Sampled {
	return s.mean(func(r study.Replicate) float64 {
		return 100 * (study.Find(r.Scores, a).Accuracy - study.Find(r.Scores, b).Accuracy)
	})
}

func (s sample) finding(of func(*study.Findings) float64) check.Sampled {
	return s.mean(func(r study.Replicate) float64 { return of(r.Findings) })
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

func (s sample) againstTable() (checks []verify.Check) {
	const unit = 0.01
	for _, row := range outsideTable {
		accuracy := s.percent(row.method, func(s study.Score) float64 { return s.Accuracy })
		ece := s.percent(row.method, func(s study.Score) float64 { return s.ECE })
		checks = append(checks,
			agrees(fmt.Sprintf("%s: accuracy", row.method), accuracy, row.accuracy, unit),
			agrees(fmt.Sprintf("%s: calibration error", row.method), ece, row.ece, unit))
		if row.method != selftrain.Vanilla {
			checks = append(checks, agrees(fmt.Sprintf("%s: gain on vanilla", row.method), s.gap(row.method, selftrain.Vanilla), row.gain, unit))
		}
	}
	topShare := func(s study.Score) float64 { return s.TopShare }
	return append(checks,
		agrees("lead of uvte on ancon", s.gap(selftrain.UVTE, selftrain.AnCon), estimate{0.76, 0.18}, unit),
		agrees("lead of nrc on nrc-ancon", s.gap(selftrain.NRC, selftrain.NRCAnCon), estimate{3.99, 0.20}, unit),
		agrees("source: the top class's share", s.percent(study.Source, topShare), estimate{44}, 1),
		agrees("ancon: the top class's share", s.percent(selftrain.AnCon, topShare), estimate{50}, 1))
}

func (s sample) againstFindings() (checks []verify.Check) {
	type findings = *study.Findings
	for _, row := range []struct {
		name    string
		of      func(findings) float64
		outside estimate
		unit    float64
	}{
		{"Bayes accuracy", func(f findings) float64 { return f.BayesAccuracy }, estimate{0.845}, 1e-3},
		{"share with no vote", func(f findings) float64 { return f.Silent }, estimate{0.26}, 1e-2},
		{"share with split votes", func(f findings) float64 { return f.Split }, estimate{0.0003}, 1e-4},
		{"correlation of consecutive votes", func(f findings) float64 { return f.Correlation }, estimate{1}, 1e-3},
		{"share that the theorem covers", func(f findings) float64 { return f.Covered }, estimate{0.40}, 1e-2},
		{"the ensemble's error", func(f findings) float64 { return f.Error }, estimate{0.078}, 1e-3},
		{"the tail of independent votes", func(f findings) float64 { return f.IndependentTail }, estimate{0.018}, 1e-3},
		{"share that breaks the bound", func(f findings) float64 { return f.Exceeded }, estimate{0.494, 0.004}, 1e-3},
		{"N(λ*)/N(0)", func(f findings) float64 { return f.PseudoNoise.Best }, estimate{0.984, 0.002}, 1e-3},
		{"N(0.3)/N(0)", func(f findings) float64 { return f.PseudoNoise.Used }, estimate{0.995, 0.001}, 1e-3},
		{"share of runs with N(0.3) > N(0)", func(f findings) float64 { return numeric.Indicator(f.PseudoNoise.Used > 1) }, ofRuns(3), 0},
		{"true labels: N(λ*)/N(0)", func(f findings) float64 { return f.TrueNoise.Best }, estimate{0.9998, 0.0001}, 1e-4},
		{"true labels: N(0.3)/N(0)", func(f findings) float64 { return f.TrueNoise.Used }, estimate{1.009, 0.002}, 1e-3},
		{"true labels: share of runs with N(0.3) > N(0)", func(f findings) float64 { return numeric.Indicator(f.TrueNoise.Used > 1) }, ofRuns(32), 0},
	} {
		checks = append(checks, agrees(row.name, s.finding(row.of), row.outside, row.unit))
	}
	return checks
}

// ofRuns is a count of the outside runs, as a share.
func ofRuns(count float64) estimate {
	p := count / outsideRuns
	return estimate{p, math.Sqrt(p * (1 - p) / outsideRuns)}
}

// signs are the unwelcome results that the documentation states.
func (s sample) signs() []verify.Check {
	return []verify.Check{
		s.gap(selftrain.AnCon, selftrain.Vanilla).Below("ancon gains under a point on vanilla", 1),
		s.gap(selftrain.NRCAnCon, selftrain.NRC).Below("nrc-ancon is below nrc", 0),
		s.gap(selftrain.Vanilla, selftrain.GCEAnConCounts).Below("vanilla is below gce-ancon-counts", 0),
		s.gap(selftrain.NRCAnConCounts, selftrain.NRCAnCon).Below("nrc-ancon-counts is below nrc-ancon", 0),
		s.finding(func(f *study.Findings) float64 { return f.IndependentTail - f.Error }).Below("the tail of independent votes is below the error", 0),
		s.finding(func(f *study.Findings) float64 { return 1 - f.Exceeded }).Below("the bound holds at under 60% of the points that it covers", 0.6),
	}
}
