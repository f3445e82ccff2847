package asymptotics

import (
	"cmp"
	"errors"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// Law is the behaviour of one problem as t → ∞.
type Law struct {
	Summary   string // in words, for people
	Constants []Constant
}

// Constant is one number of a [Law], under the name that docs/laws.md gives it.
type Constant struct {
	Name  string
	Value float64
}

// Value returns the constant of this name, or NaN if the law has none.
func (l Law) Value(name string) float64 {
	for _, c := range l.Constants {
		if c.Name == name {
			return c.Value
		}
	}
	return math.NaN()
}

func (l *Law) add(name string, value float64) {
	l.Constants = append(l.Constants, Constant{name, value})
}

// Of returns the law of a problem, or says why it has none.
//
// Adatron's laws under [model.KOverT] and [model.Inner] depend on the limit of q, which
// has no closed form unless η = 2. Only for those does Of call finalNorm2, or refuse if it is nil.
func Of(p model.Problem, finalNorm2 func() (float64, error)) (Law, error) {
	const covered = model.Flips | model.Probit | model.VaryingRate | model.Decaying | model.StatefulRule
	if err := cmp.Or(p.Validate(), p.Only("the list of large-time laws", covered)); err != nil {
		return Law{}, err
	}
	if rate, ok := p.Rate.(model.Anneal); ok && rate.Power == 0 {
		p.Rate = nil
	}
	law, err := choose(p, finalNorm2)
	if err == nil && p.Features() != 0 {
		var rate float64
		rate, err = bayesRate(p.Delta, p.Noise)
		law.add("bayes_rate", rate)
	}
	for _, c := range law.Constants {
		if err == nil && !numeric.Finite(c.Value) {
			err = numeric.ErrRough
		}
	}
	if errors.Is(err, numeric.ErrRough) || errors.Is(err, numeric.ErrNoBracket) {
		err = fail.NoAnswer("the constants of this law cannot be computed at such extreme parameters")
	}
	if err != nil {
		return Law{}, err
	}
	return law, nil
}

func is[R model.Rule](p model.Problem) bool {
	var rule R
	return model.SameRule(p.Rule, rule)
}

var errUnknown = fail.NoAnswer("no law is known for this rule and policy: there are laws for adatron, logistic, " +
	"perceptron and hebb under myopic-cost and all, for adatron under k-over-t:K and inner:K, " +
	"and for kinouchi-caticha under all")

func choose(p model.Problem, finalNorm2 func() (float64, error)) (Law, error) {
	if rule, ok := p.Rule.(model.KinouchiCaticha); ok {
		return fastest(p, rule)
	}
	all, myopic := p.Policy == model.All{}, p.Policy == model.MyopicCost(p.Delta, p.Noise)
	switch {
	case p.Features()&model.StatefulRule != 0,
		!is[model.Adatron](p) && !is[model.Logistic](p) && !is[model.Perceptron](p) && !is[model.Hebb](p):
		return Law{}, errUnknown
	case !all && !myopic:
		return fixedThreshold(p, finalNorm2)
	case p.Rate != nil && !annealingCovered(p):
		return Law{}, fail.NoAnswer("no law is known under this rate schedule: there are laws for anneal:TAU " +
			"with adatron, or logistic without decay, under myopic-cost and probit noise, " +
			"and for a perceptron that levels off, with a POWER up to 1")
	case all:
		return passive(p)
	}
	z, err := flips(p.Noise.Flip).myopicWidth(p.Eta, p.Delta)
	switch probit := p.Noise.Sigma > 0; {
	case err != nil:
		return Law{}, err
	case p.Rate != nil && !is[model.Perceptron](p):
		return annealed(p, z, p.Eta*p.Rate.(model.Anneal).Tau)
	case !probit && is[model.Adatron](p): // Decay leaves its angle alone.
		return adatronUnderMyopic(p, z)
	case !probit && p.Decay == 0:
		return twoThirds(p, z)
	case is[model.Hebb](p) && p.Decay == 0:
		return hebbUnderProbit(p, z)
	}
	return plateau(p, z)
}

// adatronUnderMyopic returns the law on either side of the critical η of flipped labels.
func adatronUnderMyopic(p model.Problem, z float64) (Law, error) {
	if critical := flips(p.Noise.Flip).criticalEta(z); p.Noise.Flip > 0 && p.Eta > critical {
		law, err := plateau(p, z)
		law.add("critical_eta", critical)
		return law, err
	}
	law, err := AdatronMyopic(p.Eta, p.Delta, p.Noise.Flip)
	if err != nil {
		return Law{}, err
	}
	return logarithmic(p, law, "The threshold and the error fall as 1/t")
}

// annealingCovered reports whether a law covers the problem's rate. The perceptron's norm
// follows η down, which leaves its plateau as it is, provided that the rates have an infinite sum.
func annealingCovered(p model.Problem) bool {
	rate, ok := p.Rate.(model.Anneal)
	all, probit := p.Policy == model.All{}, p.Noise.Sigma > 0
	if is[model.Perceptron](p) {
		return ok && rate.Power <= 1 && (probit || p.Decay > 0 || all && p.Noise.Flip > 0)
	}
	return ok && rate.Power == 1 && probit && !all && (is[model.Adatron](p) || is[model.Logistic](p) && p.Decay == 0)
}

// fixedThreshold returns the law of Adatron under a threshold that is blind to the norm.
func fixedThreshold(p model.Problem, finalNorm2 func() (float64, error)) (Law, error) {
	falling, falls := p.Policy.(model.KOverT)
	constant, _ := p.Policy.(model.Inner)
	var err error
	switch {
	case !is[model.Adatron](p) || !falls && constant.K <= 0:
		err = errUnknown
	case falls:
		err = p.Only("the law of k-over-t", model.Flips)
	case p.Delta == 0:
		err = flips(0).errCheap(0, "the cost of a constant threshold is not linear")
	default:
		err = p.Only("the law of a constant threshold", 0)
	}
	norm2 := p.Q0 // At η = 2 a step is a reflection.
	if err == nil && p.Eta != 2 {
		if finalNorm2 == nil {
			return Law{}, fail.NoAnswer("this law depends on the final q, which takes the ODE")
		}
		norm2, err = finalNorm2()
	}
	if err != nil {
		return Law{}, err
	}
	if !falls {
		return constantThreshold(p.Eta, p.Delta, constant.K/math.Sqrt(norm2))
	}
	law, err := KOverT(p.Eta, p.Delta, p.Noise.Flip, falling.K/math.Sqrt(norm2))
	if err != nil {
		return Law{}, err
	}
	return logarithmic(p, law, "The error falls as 1/t")
}

// costName names what grows slowly. Under flips the cost is linear, and the regret takes its place.
func costName(p model.Problem) string {
	if p.Noise.Flip > 0 {
		return "regret"
	}
	return "cost"
}

func logarithmic(p model.Problem, l AdatronLaw, opening string) (Law, error) {
	rho, cost := flips(p.Noise.Flip), costName(p)
	law := Law{opening + ", and the " + cost + " grows as ln t.", []Constant{
		{"z", l.Z}, {"t_error", l.Error}, {"t_threshold_over_sqrt_q", l.Threshold},
		{"queries_per_log_t", l.Queries},
	}}
	if rho == 0 {
		law.add("mistakes_per_log_t", l.Mistakes)
	}
	law.add(cost+"_per_log_t", l.Cost)
	law.add("log_error_per_query", l.LogErrorPerQuery)
	law.add("error_exponent", -1)
	law.add(cost+"_exponent", 0)
	if _, falls := p.Policy.(model.KOverT); rho > 0 && !falls {
		law.add("critical_eta", rho.criticalEta(l.Z))
	}
	if p.Decay > 0 { // The norm vanishes, so K/t has no law.
		return law, nil
	}
	critical, err := CriticalKOverT(p.Eta, p.Delta, p.Noise.Flip)
	law.add("critical_k_over_sqrt_q", critical.Threshold)
	if err != nil || p.Delta == p.Noise.Flip { // No K is best.
		return law, err
	}
	best, err := BestKOverT(p.Eta, p.Delta, p.Noise.Flip)
	law.add("best_"+cost+"_per_log_t", best.Cost)
	law.add("best_k_over_sqrt_q", best.Threshold)
	return law, err
}
