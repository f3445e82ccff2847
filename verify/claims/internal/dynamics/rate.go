package dynamics

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func rateClaims() []verify.Claim {
	slowBias := claim.WrongRuns("a bias that falls as d^(−1/2)", func(o sim.Options, _ int, run []model.Point) {
		run[0].Norm2 += 0.2 / math.Sqrt(float64(o.D))
	})
	return []verify.Claim{
		claim.WithFaults(verify.Claim{
			ID: "rate/distance", Source: claim.Derived,
			Statement: "The distance of a run from the limit falls as d^(−1/2).",
			Sides:     [2]string{"the exponent −1/2", "the slope of SGD's distance from the ODE"},
		}, distanceFalls, growingError),
		claim.WithFaults(verify.Claim{
			ID: "rate/bias", Statement: "The bias of q falls as 1/d.", Source: claim.Derived,
			Sides: [2]string{"the exponent −1", "the slope of SGD's bias from the ODE"},
		}, biasFalls, slowBias),
	}
}

func distanceFalls(t *claim.T, fault claim.Fault) {
	s := t.Converge(claim.Study{
		Problem: paperCase(), Times: []float64{2},
		Quick: claim.Size{Dims: []int{32, 128, 512}, Runs: 7000},
		Full:  claim.Size{Dims: []int{128, 512, 2048}, Runs: 60000},
	}, fault)
	for _, q := range model.Quantities() {
		slope := slopeOf(s.RowsOf(q.String()), distance)
		t.Add(slope.Agrees("slope for "+q.String(), -0.5, check.ByTier(t.Env, 0.15, 0.05)))
	}
}

func biasFalls(t *claim.T, fault claim.Fault) {
	s := t.Converge(claim.Study{
		Problem: problem(model.Adatron{}, 1.5, model.All{}), Times: []float64{1},
		Quick: claim.Size{Dims: []int{16, 32, 64}, Runs: 160000},
		Full:  claim.Size{Dims: []int{16, 32, 64}, Runs: 1500000},
	}, fault)
	slope := slopeOf(s.RowsOf("q"), func(r verify.Row) (float64, float64) { return r.Bias, r.SE })
	t.Add(slope.Agrees("slope of the bias of q", -1, check.ByTier(t.Env, 0.5, 0.2)))
}

func distance(r verify.Row) (value, se float64) { return r.RMS, r.RMSError }

// slopeOf fits ln |value| = c + s ln d + k/d, and returns s. The term in k is the
// first correction to a power law. The next is smaller by about k/d again, which
// gives the systematic error.
func slopeOf(rows []verify.Row, measure func(verify.Row) (value, se float64)) check.Sampled {
	var x, y, inverse, errs []float64
	for _, r := range rows {
		value, se := measure(r)
		x, inverse = append(x, math.Log(float64(r.D))), append(inverse, 1/float64(r.D))
		y, errs = append(y, math.Log(math.Abs(value))), append(errs, se/math.Abs(value))
	}
	// The curvature in ln d measures k, and so the tilt that k gives to a straight line.
	line, bend := stats.PolynomialWeights(x, errs, 1, 1), stats.PolynomialWeights(x, errs, 2, 2)
	tilt, unitBend := floats.Dot(line, inverse), floats.Dot(bend, inverse)
	k := floats.Dot(bend, y) / unitBend
	floats.AddScaled(line, -tilt/unitBend, bend)
	slope := stats.Combine(line, y, errs)
	next := k * k * math.Abs(tilt) * inverse[0]
	return check.Sampled{Value: slope.Value, SE: slope.SE, Runs: rows[0].Runs, Systematic: next}
}
