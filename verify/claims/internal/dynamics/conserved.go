package dynamics

import (
	"fmt"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func conservedNormClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "limit/conserved-norm", Source: paper,
		Statement: "Adatron at η = 2 conserves q in the limit, and SGD approaches that as 1/d.",
		Sides:     [2]string{"q0", "the ODE, and SGD at growing d"},
	}, conservedNorm, 2, map[string]float64{"η off by 2%": 2.04})
}

func conservedNorm(t *claim.T, eta float64) {
	const q0 = 1.5
	p := from(0.2, q0, problem(model.Adatron{}, eta, nil))
	for _, p.Policy = range []model.Policy{model.Exp{G: 1}, model.Band{Lo: 0.2, Hi: 1}, model.Inner{K: 1}} {
		limit := t.Limit(p, 10)
		t.Add(check.Close(fmt.Sprint("q at t = 10 under ", p.Policy),
			limit.Points[0].Norm2, q0, limit.Errors[0].Norm2, "the error of the ODE"))
	}
	c := concentration(p, 0, 2)
	c.Quick = claim.Size{Dims: []int{64, 256, 1024}, Runs: 1500}
	s := t.Converge(c, claim.Fault{})
	order, rows := s.Order("q"), s.RowsOf("q")
	// A term c/d² of the size of b²/d² moves the intercept of a straight line by about b²/(d₁d₂).
	curvature := rows[0].Bias * rows[len(rows)-1].Bias
	mean := check.Sampled{
		Value: order.Extrapolated, SE: order.ExtrapolatedSE, Runs: rows[0].Runs, Systematic: curvature,
	}
	t.Add(
		mean.Agrees("q of SGD, extrapolated", q0, 0.005*q0),
		slopeOf(rows, distance).Agrees("slope of the distance of q", -1, 0.4))
}
