package coverage

import (
	"math"
	"testing"

	"github.com/margincheck/margincheck/internal/oracle/holdout"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

// A student that buys no label keeps its risk, so the whole row can be enumerated.
func TestRowOfAStudentThatNeverLearns(t *testing.T) {
	const n, runs, flip = 40, 20_000, 0.1
	const risk = flip + (1-2*flip)/3 // The angle is π/3.
	rows, err := Run(t.Context(), Options{
		Problem: model.Problem{Rule: model.Adatron{}, Policy: model.None{}, Eta: 1, M0: 0.5, Q0: 1},
		Sim:     sim.Options{Runs: runs, Times: []float64{1}, Seed: 1},
		Dims:    []int{4}, Sizes: []int{n}, Tail: 0.05, Flip: flip,
	}, func(float64) {})
	if err != nil {
		t.Fatal(err)
	}
	// P(at most 9 mistakes) is 0.042 and P(at most 10) is 0.083, so the 5% point is at 10.
	row, epsilon := rows[0], math.Sqrt(math.Log(20)/(2*n))
	needed := risk - 10.0/n
	gap := math.Abs(row.Risk-risk) + math.Abs(row.Needed-needed) + math.Abs(row.Bounds[0].Looseness-epsilon/needed)
	if !(gap < 1e-9) {
		t.Errorf("got %+v, want the risk %g and a needed ε of %g", row, risk, needed)
	}
	law := holdout.CountsOf(n, risk)
	for i, want := range map[int]float64{
		0: law.Chance(func(k int) bool { return risk-float64(k)/n <= epsilon }),
		2: law.Chance(func(k int) bool { return k >= 10 }),
	} {
		if got := row.Bounds[i].Coverage; !(math.Abs(got-want) < 5*math.Sqrt(want*(1-want)/runs)) {
			t.Errorf("%s covers %g, want %g", Methods()[i], got, want)
		}
	}
}
