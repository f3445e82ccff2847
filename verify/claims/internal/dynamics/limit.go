package dynamics

import (
	"fmt"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/study"
)

// concentration is the study of one problem, with as many runs in the quick tier as it takes to detect 1%.
func concentration(p model.Problem, quickRuns int, times ...float64) study.Case {
	return study.Case{
		Problem: p, Times: times,
		Quick: study.Size{Dims: []int{32, 128, 512}, Runs: quickRuns, Resolution: 0.01},
		Full:  study.Size{Dims: []int{64, 256, 1024, 4096}, Runs: 4000, Resolution: 0.006},
	}
}

func headlineCase() study.Case {
	c := concentration(paperCase(), 2600, 10)
	c.Quick.Dims = []int{64, 256, 1024}
	return c
}

// cheapCase is for the slow stand-ins.
func cheapCase() study.Case {
	return concentration(from(-0.5, 1, problem(model.Adatron{}, 1.5, model.Random{P: 0.2})), 1500, 5)
}

func withHeadline(s verify.Study, _ verify.Env) []verify.Check {
	h := verify.Headline{Title: fmt.Sprintf("SGD follows its ODE, here Adatron's to t = %g. "+
		"Four times the dimension halves a run's distance from it", s.Rows[0].T)}
	mean, distance := verify.Trend{Name: "test error"}, verify.Trend{Name: "rms distance of a run"}
	for _, row := range s.RowsOf("error") {
		h.Dims, mean.Want = append(h.Dims, row.D), row.Limit
		mean.Add(row.Mean, row.SE)
		distance.Add(row.RMS, row.RMSError)
	}
	h.Rows = []verify.Trend{mean, distance}
	s.Checks[0].Headline = &h
	return s.Checks
}

func limitClaims() []verify.Claim {
	claim := func(id, statement string, c study.Case, faults ...study.Fault) verify.Claim {
		return c.Claim(verify.Claim{ID: "limit/" + id, Statement: statement, Source: paper}, faults...)
	}
	literal := concentration(from(0.2, 0.5, problem(model.Logistic{}, 2, model.Inner{K: 0.5})), 0, 1)
	literal.Engine = sim.Vector
	literal.Quick = study.Size{Dims: []int{32, 64, 192}, Runs: 17000, Resolution: 0.01}
	literal.Full = study.Size{Dims: []int{32, 128, 512}, Runs: 8000, Resolution: 0.01}

	adatron, perceptron := model.Adatron{}, model.Perceptron{}
	return []verify.Claim{
		headlineCase().ClaimWith(verify.Claim{
			ID: "limit/adatron-inner", Statement: "Adatron under inner:1 concentrates on its ODE.", Source: paper,
		}, withHeadline, study.WrongEta(2), withoutEtaSquared(), growingError()),
		claim("adatron-band", "Adatron under a band of margins concentrates on its ODE.",
			concentration(from(0.3, 2, problem(adatron, 1, model.Band{Lo: 0.5, Hi: 1.5})), 4500, 1, 3),
			shiftedTimes(), study.WrongEta(3)),
		claim("adatron-random", "Adatron under random queries, from m < 0, concentrates on its ODE.",
			cheapCase(), study.WrongEta(3), queriedMistakes(), wrongSign(), oneNaN()),
		claim("adatron-none", "Without queries the student stays put, and mistakes concentrate on εt.",
			concentration(from(0.6, 1, problem(adatron, 1, model.None{})), 2000, 2), wrongSign()),
		claim("adatron-k-over-t", "Adatron under the time-dependent threshold K/t concentrates on its ODE.",
			concentration(problem(adatron, 1, model.KOverT{K: 2}), 14000, 5), study.WrongEta(3)),
		claim("adatron-myopic", "Adatron under the state-dependent myopic policy concentrates on its ODE.",
			concentration(from(0.5, 1, problem(adatron, 1, model.MyopicCost(0.25, model.Noise{}))), 5400, 4), study.WrongEta(3)),
		claim("perceptron-cesa-bianchi",
			"The perceptron under the randomised rule B/(B + |ω|) concentrates on its ODE.",
			concentration(problem(perceptron, 1, model.CesaBianchi{B: 0.5}), 2400, 3), study.WrongEta(3)),
		claim("perceptron-exp", "The perceptron under the randomised rule exp(−G|ω|) concentrates on its ODE.",
			concentration(problem(perceptron, 0.5, model.Exp{G: 2}), 2000, 4), study.WrongEta(3)),
		claim("hebb-inner", "Hebb's rule under an inner threshold concentrates on its ODE.",
			concentration(problem(model.Hebb{}, 1, model.Inner{K: 0.6}), 2000, 4), study.WrongEta(3)),
		claim("logistic-myopic", "The logistic rule under the myopic policy concentrates on its ODE.",
			concentration(problem(model.Logistic{}, 1, model.MyopicCost(0.25, model.Noise{})), 7800, 4), study.WrongEta(3)),
		claim("logistic-vector", "The logistic rule on d-dimensional vectors concentrates on its ODE.",
			literal, study.WrongEta(5)),
	}
}
