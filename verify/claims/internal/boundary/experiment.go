package boundary

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// estimate is a mean and its standard error, in per cent.
type estimate [2]float64

// means has an estimate for each column.
type means []estimate

const (
	outsideReplicates = 40
	dp                = "unc-score dp"
)

// outsideTable was measured by an independent implementation. Never rewrite it from our own output.
var outsideTable = []struct {
	method string
	means  means
	losses []int // replicates in which ST has more recall in sample, at each bound
}{
	{"st", means{{32.32, 0.37}, {32.23, 0.32}, {50.05, 0.14}, {3.01, 0.29}, {2.89, 0.26}}, nil},
	{"exact positivity st", means{{32.62, 0.44}, {32.54, 0.37}, {50.06, 0.15}, {3.76, 0.26}, {3.61, 0.24}}, nil},
	{"unc-score gmt", means{{23.91, 0.41}, {23.78, 0.37}, {50.59, 0.17}, {2.30, 0.29}, {2.19, 0.27}}, []int{40, 37}},
	{"unc-score mist", means{{32.51, 0.43}, {31.92, 0.38}, {49.75, 0.15}, {2.21, 0.28}, {2.08, 0.27}}, []int{19, 37}},
	{"unc-score mono", means{{33.17, 0.39}, {32.78, 0.34}, {49.70, 0.13}, {2.34, 0.30}, {2.21, 0.28}}, []int{7, 37}},
	{"unc-score dp", means{{33.40, 0.38}, {32.87, 0.34}, {49.44, 0.13}, {2.34, 0.30}, {2.21, 0.28}}, []int{5, 37}},
	{"score-unc gmt", means{{29.22, 0.38}, {29.02, 0.34}, {50.51, 0.16}, {2.61, 0.23}, {2.41, 0.21}}, []int{39, 23}},
	{"score-unc mist", means{{32.35, 0.46}, {31.86, 0.42}, {49.91, 0.17}, {3.39, 0.29}, {3.16, 0.26}}, []int{18, 15}},
	{"score-unc mono", means{{32.90, 0.39}, {32.65, 0.35}, {49.85, 0.14}, {3.27, 0.28}, {3.09, 0.26}}, []int{13, 17}},
	{"score-unc dp", means{{33.36, 0.37}, {32.90, 0.32}, {49.53, 0.14}, {3.48, 0.28}, {3.26, 0.26}}, []int{6, 14}},
	{"equi-span gmt", means{{22.74, 0.40}, {22.61, 0.36}, {51.39, 0.18}, {1.79, 0.23}, {1.65, 0.21}}, []int{40, 35}},
	{"equi-span mist", means{{31.41, 0.49}, {31.18, 0.46}, {50.41, 0.17}, {2.87, 0.31}, {2.69, 0.29}}, []int{25, 25}},
	{"equi-span dp", means{{32.57, 0.38}, {32.41, 0.33}, {49.95, 0.13}, {3.09, 0.31}, {2.94, 0.29}}, []int{17, 22}},
}

func experimentClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "boundary/experiment", Source: claim.Derived, FullOnly: true,
		Statement: "On simulated scores the DP has about one point more recall than a single " +
			"threshold at precision 0.5, overfits, and can have less at 0.7.",
		Sides: [2]string{"every method on simulated rows", "a table from an independent implementation"},
	}, experiment, design{3, 240}, map[string]design{"negatives are not undersampled": {1, outsideReplicates}})
}

type design struct {
	tau        float64
	replicates int
}

func experiment(t *claim.T, d design) {
	w := newGenerator(d.tau)
	runs := sample(claim.Map(t, d.replicates, func(i int) replicate {
		return w.replicate(t.Ctx, rng.New(t.Seed, uint64(i)))
	}))
	runs.againstTable(t)
	runs.findings(t)
}

type sample []replicate

// gap is the paired difference a − b.
func (s sample) gap(c column, a, b string) check.Sampled {
	return claim.Mean(s, func(r replicate) float64 { return r[a][c] - r[b][c] })
}

// agrees combines both standard errors. The outside one sets the resolution, since no run of ours can shrink it.
func agrees(name string, ours check.Sampled, outside estimate) verify.Check {
	ours.SE = math.Hypot(ours.SE, outside[1])
	return ours.Agrees(name, outside[0], 12*outside[1])
}

// agreesInShare compares how often something happens, with the standard error of the pooled share.
// The outside count has so few replicates that only a gross error can show.
func (s sample) agreesInShare(name string, happens func(replicate) bool, outside int) verify.Check {
	ours, n := claim.Mean(s, func(r replicate) float64 { return numeric.Indicator(happens(r)) }), float64(len(s))
	pooled := (ours.Value*n + float64(outside)) / (n + outsideReplicates)
	ours.SE = math.Sqrt(pooled * (1 - pooled) * (1/n + 1.0/outsideReplicates))
	return ours.Agrees(name, float64(outside)/outsideReplicates, 0.75)
}

func (s sample) againstTable(t *claim.T) {
	for _, row := range outsideTable {
		for c, name := range columnNames {
			ours := claim.Mean(s, func(r replicate) float64 { return r[row.method][c] })
			t.Add(agrees(row.method+": "+name, ours, row.means[c]))
		}
		for i, count := range row.losses {
			c := []column{recallAtHalf, recallAtHigh}[i]
			loses := func(r replicate) bool { return r[row.method][c] < r["st"][c] }
			t.Add(s.agreesInShare(row.method+": share of losses to st in "+columnNames[c], loses, count))
		}
	}
	under := func(method string) func(replicate) bool {
		return func(r replicate) bool { return r[method][precisionAtHalf] < 50 }
	}
	t.Add(
		agrees("gain of "+dp+" on st, in sample at 0.5", s.gap(recallAtHalf, dp, "st"), estimate{1.09, 0.14}),
		agrees("gain of "+dp+" on st, held out at 0.5", s.gap(heldOutAtHalf, dp, "st"), estimate{0.64, 0.13}),
		s.agreesInShare(dp+": share under the bound of 0.5, held out", under(dp), 27),
		s.agreesInShare("st: share under the bound of 0.5, held out", under("st"), 17))
}

// findings are the signs that the documentation states, the unwelcome ones included.
func (s sample) findings(t *claim.T) {
	pastAuthors := func(r replicate) float64 { // On real data they report gains of 25 to 40 per cent.
		return r["score-unc dp"][heldOutAtHigh] - 1.25*r["st"][heldOutAtHigh]
	}
	t.Add(
		s.gap(recallAtHalf, "st", dp).Below("st is below "+dp+" in sample at 0.5", 0),
		s.gap(precisionAtHalf, dp, "st").Below(dp+" is below st in held-out precision at 0.5", 0),
		s.gap(recallAtHigh, dp, "st").Below(dp+" is below st in sample at 0.7", 0),
		claim.Mean(s, pastAuthors).Below("score-unc dp gains less than a quarter on st, held out at 0.7", 0),
		s.gap(heldOutAtHalf, "unc-score gmt", "st").Below("unc-score gmt is below st, held out at 0.5", 0))
}
