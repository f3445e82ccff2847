package dynamics

import (
	"fmt"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// concentration is the study of one problem, with as many runs in the quick tier as it takes to detect 1%.
func concentration(p model.Problem, quickRuns int, times ...float64) claim.Study {
	return claim.Study{
		Problem: p, Times: times,
		Quick: claim.Size{Dims: []int{32, 128, 512}, Runs: quickRuns, Resolution: 0.01},
		Full:  claim.Size{Dims: []int{64, 256, 1024, 4096}, Runs: 4000, Resolution: 0.006},
	}
}

// randomShare is the share of the labels that random queries buy.
const randomShare = 0.2

// headlineTest is the study of the paper's own case, whose test error is shown.
func headlineTest(t *claim.T, fault claim.Fault) {
	c := concentration(paperCase(), 2600, 10)
	c.Quick.Dims = []int{64, 256, 1024}
	s := t.Converge(c, fault)
	t.Add(s.Checks...)
	h := evidence.Headline{Title: fmt.Sprintf("SGD follows its ODE, here Adatron's to t = %g. "+
		"Four times the dimension halves a run's distance from it", s.Rows[0].T)}
	mean, distance := evidence.Trend{Name: "test error"}, evidence.Trend{Name: "rms distance of a run"}
	for _, row := range s.RowsOf("error") {
		h.Dims, mean.Want = append(h.Dims, row.D), row.Limit
		mean.Add(row.Mean, row.SE)
		distance.Add(row.RMS, row.RMSError)
	}
	h.Rows = []evidence.Trend{mean, distance}
	t.SetHeadline(h)
}

func limitClaims() []verify.Claim {
	limit := func(id, statement string, c claim.Study, faults ...claim.Fault) verify.Claim {
		return c.Claim(verify.Claim{ID: "limit/" + id, Statement: statement, Source: paper}, faults...)
	}
	literal := concentration(from(0.2, 0.5, problem(model.Logistic{}, 2, model.Inner{K: 0.5})), 0, 1)
	literal.Engine = sim.Vector
	literal.Quick = claim.Size{Dims: []int{32, 64, 192}, Runs: 17000, Resolution: 0.01}
	literal.Full = claim.Size{Dims: []int{32, 128, 512}, Runs: 8000, Resolution: 0.01}

	adatron, perceptron, myopic := model.Adatron{}, model.Perceptron{}, model.MyopicCost(0.25, model.Noise{})
	return []verify.Claim{
		claim.WithFaults(verify.Claim{
			ID: "limit/adatron-inner", Statement: "Adatron under inner:1 concentrates on its ODE.", Source: paper,
		}, headlineTest, claim.WrongEta(2), withoutEtaSquared, growingError),
		limit("adatron-band", "Adatron under a band of margins concentrates on its ODE.",
			concentration(from(0.3, 2, problem(adatron, 1, model.Band{Lo: 0.5, Hi: 1.5})), 4500, 1, 3),
			shiftedTimes, claim.WrongEta(3)),
		limit("adatron-random", "Adatron under random queries, from m < 0, concentrates on its ODE.",
			concentration(from(-0.5, 1, problem(adatron, 1.5, model.Random{P: randomShare})), 1500, 5),
			claim.WrongEta(3), queriedMistakes, wrongSign, oneNaN),
		limit("adatron-none", "Without queries the student stays put, and mistakes concentrate on εt.",
			concentration(from(0.6, 1, problem(adatron, 1, model.None{})), 2000, 2), wrongSign),
		limit("adatron-k-over-t", "Adatron under the time-dependent threshold K/t concentrates on its ODE.",
			concentration(problem(adatron, 1, model.KOverT{K: 2}), 14000, 5), claim.WrongEta(3)),
		limit("adatron-myopic", "Adatron under the state-dependent myopic policy concentrates on its ODE.",
			concentration(from(0.5, 1, problem(adatron, 1, myopic)), 5400, 4), claim.WrongEta(3)),
		limit("perceptron-cesa-bianchi",
			"The perceptron under the randomised rule B/(B + |ω|) concentrates on its ODE.",
			concentration(problem(perceptron, 1, model.CesaBianchi{B: 0.5}), 2400, 3), claim.WrongEta(3)),
		limit("perceptron-exp", "The perceptron under the randomised rule exp(−G|ω|) concentrates on its ODE.",
			concentration(problem(perceptron, 0.5, model.Exp{G: 2}), 2000, 4), claim.WrongEta(3)),
		limit("hebb-inner", "Hebb's rule under an inner threshold concentrates on its ODE.",
			concentration(problem(model.Hebb{}, 1, model.Inner{K: 0.6}), 2000, 4), claim.WrongEta(3)),
		limit("logistic-myopic", "The logistic rule under the myopic policy concentrates on its ODE.",
			concentration(problem(model.Logistic{}, 1, myopic), 7800, 4), claim.WrongEta(3)),
		limit("logistic-vector", "The logistic rule on d-dimensional vectors concentrates on its ODE.",
			literal, claim.WrongEta(5)),
	}
}
