package golden_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
)

// Each policy starts exactly on its switch, and a run that steps to the wrong side never
// queries again. So the runs either all follow one path, which is the limit, or part for good.
func TestAStartOnASwitchHasALimitOnlyIfRunsAgree(t *testing.T) {
	const horizon = 0.2
	var answered, refused int
	for _, s := range []setting{
		{Rule: "adatron", M0: 3, Q0: 25}, {Rule: "adatron", M0: -0.06, Q0: 0.01},
		{Rule: "adatron", M0: 3, Q0: 25, Noise: "flip:0.05"},
		{Rule: "hebb", M0: 3, Q0: 25}, {Rule: "hebb", M0: 0.3, Q0: 0.25}, {Rule: "perceptron", M0: 0.3, Q0: 0.25},
	} {
		s.Policy = "all"
		start := problemOf(t, s)
		at := start.Measure(start.Start(), 0)
		for _, q := range []model.Quantity{model.Overlap, model.Norm2, model.Error} {
			for side, slack := range map[string]float64{"<=": 1e-13, ">=": -1e-13} {
				for _, band := range []string{"true", "margin < 0", "0.5 < abs(margin)/sqrt(q) < 0.9"} {
					s.Policy = fmt.Sprintf("expr:%s and %s %s %v", band, q, side, at.Get(q)+slack)
					p := problemOf(t, s)
					var queries []float64
					err := sim.Each(t.Context(), p, sim.Options{D: 2000, Runs: 512, Times: []float64{horizon}}, func(_ int, run []model.Point) error {
						queries = append(queries, run[0].Queries)
						return nil
					})
					if err != nil {
						t.Fatal(err)
					}
					slices.Sort(queries)
					// A few runs linger, at finite d.
					least, late, most := queries[0], queries[len(queries)*9/10], queries[len(queries)-1]
					limit, err := theory.Limit(t.Context(), p, []float64{horizon})
					if errors.Is(err, model.ErrNoAnswer) {
						if refused++; !(least < most/4 && most > 0.04) {
							t.Errorf("%+v: runs have %g to %g queries, but: %v", s, least, most, err)
						}
					} else if answered++; err != nil {
						t.Fatal(err)
					} else if want := limit.Points[0].Queries; !(max(late-want, want-least) < 0.03) {
						t.Errorf("%+v: runs have %g to %g queries, but the limit has %g", s, least, most, want)
					}
				}
			}
		}
	}
	if min(answered, refused) < 20 {
		t.Errorf("%d answered and %d refused", answered, refused)
	}
}
