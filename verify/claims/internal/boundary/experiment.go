package boundary

import (
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// estimate is a mean and its standard error, in per cent.
type estimate [2]float64

const outsideReplicates = 40

var (
	single     = contender{"", boundary.ST}
	exactRule  = contender{onPositivity, boundary.ST}
	uncScoreDP = contender{boundary.UncScore, boundary.DP}
)

// outsideTable was measured by an independent implementation. Never rewrite it from our own output.
var outsideTable = []struct {
	contender
	means  [len(outsideColumns)]estimate
	losses [2]int // replicates in which ST has more recall in sample, at each bound
}{
	{single, [...]estimate{{32.32, 0.37}, {32.23, 0.32}, {50.05, 0.14}, {3.01, 0.29}, {2.89, 0.26}}, [2]int{}},
	{exactRule, [...]estimate{{32.62, 0.44}, {32.54, 0.37}, {50.06, 0.15}, {3.76, 0.26}, {3.61, 0.24}}, [2]int{}},
	{contender{boundary.UncScore, boundary.GMT}, [...]estimate{{23.91, 0.41}, {23.78, 0.37}, {50.59, 0.17}, {2.30, 0.29}, {2.19, 0.27}}, [2]int{40, 37}},
	{contender{boundary.UncScore, boundary.MIST}, [...]estimate{{32.51, 0.43}, {31.92, 0.38}, {49.75, 0.15}, {2.21, 0.28}, {2.08, 0.27}}, [2]int{19, 37}},
	{contender{boundary.UncScore, boundary.Mono}, [...]estimate{{33.17, 0.39}, {32.78, 0.34}, {49.70, 0.13}, {2.34, 0.30}, {2.21, 0.28}}, [2]int{7, 37}},
	{uncScoreDP, [...]estimate{{33.40, 0.38}, {32.87, 0.34}, {49.44, 0.13}, {2.34, 0.30}, {2.21, 0.28}}, [2]int{5, 37}},
	{contender{boundary.ScoreUnc, boundary.GMT}, [...]estimate{{29.22, 0.38}, {29.02, 0.34}, {50.51, 0.16}, {2.61, 0.23}, {2.41, 0.21}}, [2]int{39, 23}},
	{contender{boundary.ScoreUnc, boundary.MIST}, [...]estimate{{32.35, 0.46}, {31.86, 0.42}, {49.91, 0.17}, {3.39, 0.29}, {3.16, 0.26}}, [2]int{18, 15}},
	{contender{boundary.ScoreUnc, boundary.Mono}, [...]estimate{{32.90, 0.39}, {32.65, 0.35}, {49.85, 0.14}, {3.27, 0.28}, {3.09, 0.26}}, [2]int{13, 17}},
	{contender{boundary.ScoreUnc, boundary.DP}, [...]estimate{{33.36, 0.37}, {32.90, 0.32}, {49.53, 0.14}, {3.48, 0.28}, {3.26, 0.26}}, [2]int{6, 14}},
	{contender{boundary.EquiSpan, boundary.GMT}, [...]estimate{{22.74, 0.40}, {22.61, 0.36}, {51.39, 0.18}, {1.79, 0.23}, {1.65, 0.21}}, [2]int{40, 35}},
	{contender{boundary.EquiSpan, boundary.MIST}, [...]estimate{{31.41, 0.49}, {31.18, 0.46}, {50.41, 0.17}, {2.87, 0.31}, {2.69, 0.29}}, [2]int{25, 25}},
	{contender{boundary.EquiSpan, boundary.DP}, [...]estimate{{32.57, 0.38}, {32.41, 0.33}, {49.95, 0.13}, {3.09, 0.31}, {2.94, 0.29}}, [2]int{17, 22}},
}

type column struct {
	name string
	of   func([2]performance) float64
}

var (
	recallAtHalf    = column{"recall at 0.5", func(p [2]performance) float64 { return p[0].recall }}
	heldOutAtHalf   = column{"held-out recall at 0.5", func(p [2]performance) float64 { return p[0].freshRecall }}
	precisionAtHalf = column{"held-out precision at 0.5", func(p [2]performance) float64 { return p[0].freshPrecision }}
	recallAtHigh    = column{"recall at 0.7", func(p [2]performance) float64 { return p[1].recall }}
	heldOutAtHigh   = column{"held-out recall at 0.7", func(p [2]performance) float64 { return p[1].freshRecall }}

	outsideColumns = [...]column{recallAtHalf, heldOutAtHalf, precisionAtHalf, recallAtHigh, heldOutAtHigh}
)

func experimentClaims() []verify.Claim {
	return []verify.Claim{{
		ID: "boundary/experiment", Source: derived, FullOnly: true,
		Statement: "On simulated scores the DP gains a point of recall at precision 0.5, overfits, and can lose to ST at 0.7.",
		Sides:     [2]string{"every method on simulated rows", "a table from an independent implementation"},
		Test:      experiment(3, 240),
		Faults:    []verify.Fault{{Name: "negatives are not undersampled", Test: experiment(1, outsideReplicates)}},
	}}
}

func experiment(tau float64, replicates int) verify.Test {
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		w := newWorld(tau)
		runs, err := parallel.Map(ctx, replicates, env.Workers, func(ctx context.Context, i int) (replicate, error) {
			return w.replicate(ctx, rng.New(env.Seed, uint64(i)))
		})
		if err != nil {
			return nil, err
		}
		return append(sample(runs).againstTable(), sample(runs).findings()...), nil
	}
}

type sample []replicate

func (s sample) mean(of func(replicate) float64) check.Sampled {
	var m stats.Moments
	for _, r := range s {
		m.Add(of(r))
	}
	return check.MeanOf(m)
}

// gap is the paired difference a − b.
func (s sample) gap(c column, a, b contender) check.Sampled {
	return s.mean(func(r replicate) float64 { return c.of(r[a]) - c.of(r[b]) })
}

// agrees combines both standard errors. The outside one sets the resolution, since no run of ours can shrink it.
func agrees(name string, ours check.Sampled, outside estimate) verify.Check {
	ours.SE = math.Hypot(ours.SE, outside[1])
	return ours.Agrees(name, outside[0], 12*outside[1])
}

// agreesInShare compares how often something happens, with the standard error of the pooled share.
// The outside count has so few replicates that only a gross error can show.
func (s sample) agreesInShare(name string, happens func(replicate) bool, outside int) verify.Check {
	ours, n := s.mean(func(r replicate) float64 { return numeric.Indicator(happens(r)) }), float64(len(s))
	pooled := (ours.Value*n + float64(outside)) / (n + outsideReplicates)
	ours.SE = math.Sqrt(pooled * (1 - pooled) * (1/n + 1.0/outsideReplicates))
	return ours.Agrees(name, float64(outside)/outsideReplicates, 0.75)
}

func (s sample) againstTable() (checks []verify.Check) {
	for _, row := range outsideTable {
		for i, c := range outsideColumns {
			ours := s.mean(func(r replicate) float64 { return c.of(r[row.contender]) })
			checks = append(checks, agrees(fmt.Sprintf("%v: %s", row.contender, c.name), ours, row.means[i]))
		}
		if row.method == boundary.ST {
			continue
		}
		for i, c := range []column{recallAtHalf, recallAtHigh} {
			loses := func(r replicate) bool { return c.of(r[row.contender]) < c.of(r[single]) }
			checks = append(checks, s.agreesInShare(fmt.Sprintf("%v: share of losses to st in %s", row.contender, c.name), loses, row.losses[i]))
		}
	}
	under := func(c contender) func(replicate) bool {
		return func(r replicate) bool { return precisionAtHalf.of(r[c]) < 50 }
	}
	return append(checks,
		agrees("gain of unc-score dp on st, in sample at 0.5", s.gap(recallAtHalf, uncScoreDP, single), estimate{1.09, 0.14}),
		agrees("gain of unc-score dp on st, held out at 0.5", s.gap(heldOutAtHalf, uncScoreDP, single), estimate{0.64, 0.13}),
		s.agreesInShare("unc-score dp: share under the bound of 0.5, held out", under(uncScoreDP), 27),
		s.agreesInShare("st: share under the bound of 0.5, held out", under(single), 17))
}

// findings are the signs that the documentation states, the unwelcome ones included.
func (s sample) findings() []verify.Check {
	pastAuthors := func(r replicate) float64 { // On real data they report gains of 25 to 40 per cent.
		return heldOutAtHigh.of(r[contender{boundary.ScoreUnc, boundary.DP}]) - 1.25*heldOutAtHigh.of(r[single])
	}
	return []verify.Check{
		s.gap(recallAtHalf, single, uncScoreDP).Below("st is below unc-score dp in sample at 0.5", 0),
		s.gap(precisionAtHalf, uncScoreDP, single).Below("unc-score dp is below st in held-out precision at 0.5", 0),
		s.gap(recallAtHigh, uncScoreDP, single).Below("unc-score dp is below st in sample at 0.7", 0),
		s.mean(pastAuthors).Below("score-unc dp gains less than a quarter on st, held out at 0.7", 0),
		s.gap(heldOutAtHalf, contender{boundary.UncScore, boundary.GMT}, single).Below("unc-score gmt is below st, held out at 0.5", 0),
	}
}
