package research

import (
	"context"
	"encoding/json"
	"flag"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/model/modeltest"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claimtest"
	"github.com/margincheck/margincheck/verify/policytest"
)

// Huber is Adatron with its gain capped at 1.
type Huber struct{}

func (Huber) Gain(h float64) float64   { return min(max(-h, 0), 1) }
func (r Huber) Loss(h float64) float64 { return -r.Gain(h) * (h + r.Gain(h)/2) }
func (Huber) Kinks() []float64         { return []float64{-1} }

func TestHuber(t *testing.T) {
	if err := policytest.TestRule(t.Context(), Huber{}); err != nil {
		t.Fatal(err)
	}
}

// hebbOverlap tests the formula m = slope·ηt.
func hebbOverlap(slope float64) verify.Test {
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		p := model.Problem{Rule: model.Hebb{}, Policy: model.All{}, Eta: 0.5, Q0: 1}
		o := sim.Options{D: 100, Runs: check.ByTier(env, 2000, 20000), Times: []float64{4}, Seed: env.Seed}
		var overlaps []float64
		err := sim.Each(ctx, p, o, func(_ int, run []model.Point) error {
			overlaps = append(overlaps, run[0].Overlap)
			return nil
		})
		return []verify.Check{check.Mean(overlaps).Agrees("m at t = 4", slope*p.Eta*4, 0.02)}, err
	}
}

func TestClaims(t *testing.T) {
	claimtest.Run(t, []verify.Claim{{
		ID:        "hebb/overlap",
		Statement: "With every label, Hebb's overlap grows as ηt√(2/π).",
		Sides:     [2]string{"the formula", "SGD"},
		Test:      hebbOverlap(math.Sqrt(2 / math.Pi)),
		Faults:    []verify.Fault{{Name: "a slope off by 2%", Test: hebbOverlap(1.02 * math.Sqrt(2/math.Pi))}},
	}})
}

func TestLabelsAndMistakesFitInTheTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := modeltest.Problem(model.Flips|model.Decaying).Draw(t, "problem")
		p.Rule = Huber{}
		horizon := modeltest.Horizon().Draw(t, "horizon")
		limit, err := theory.Limit(t.Context(), p, []float64{horizon})
		if err != nil {
			t.Fatal(err)
		}
		if end := limit.Points[0]; !(end.Queries+end.Mistakes <= horizon*(1+1e-9)) {
			t.Fatalf("%+v ends at %+v", p, end)
		}
	})
}

var _ = flag.Bool("update", false, "rewrite the golden files")

func TestStudy(t *testing.T) {
	p := model.Problem{Rule: Huber{}, Policy: model.Inner{K: 2}, Eta: 1, Delta: 0.1, Q0: 1}
	study, err := verify.Converge(t.Context(), p, verify.Design{
		Dims: []int{100, 400, 1600},
		Sim:  sim.Options{Runs: 300, Times: []float64{2}, Kernel: "portable"}, // the same runs on every CPU
	})
	if err != nil {
		t.Fatal(err)
	}
	data, err := json.Marshal(study)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%s", data)
	claimtest.Recorded(t, "testdata/error.json", study.Order("error").Extrapolated)
}
