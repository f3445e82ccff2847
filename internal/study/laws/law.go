package laws

import (
	"math"

	"github.com/margincheck/margincheck/asymptotics"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

// Constant is one number of a law.
type Constant struct {
	Name  string
	Value float64 // from the closed form
	// Estimate is nil for a constant that no single curve shows.
	Estimate Estimator
	// Exponent marks a power of t, whose error is absolute and not relative.
	Exponent bool
	// Implied marks a constant that follows from the others, or from the form of the law.
	Implied bool
}

// Scale returns what the constant's error is a fraction of.
func (c Constant) Scale() float64 {
	if c.Exponent {
		return 1
	}
	return math.Abs(c.Value)
}

func exponent(name string, value float64, estimate Estimator) Constant {
	return Constant{Name: name, Value: value, Estimate: estimate, Exponent: true, Implied: true}
}

// law is the large-time law of one problem.
type law struct {
	summary     string
	horizon     float64 // that SGD can afford
	logarithmic bool
	// constants takes q∞, which matters only to a law that is scaled by it.
	constants func(p model.Problem, finalNorm2 float64) ([]Constant, error)
	scaled    bool
}

// needsODE reports whether the constants depend on a q∞ that only the ODE knows.
// At η = 2 a step of Adatron is a reflection, and q stays as it is.
func (l law) needsODE(p model.Problem) bool { return l.scaled && p.Eta != 2 }

// ClosedForm returns the constants of a problem's law, if they need no ODE.
func ClosedForm(p model.Problem) ([]Constant, error) {
	l, err := lawOf(p)
	if err != nil {
		return nil, err
	}
	if l.needsODE(p) {
		return nil, fail.NoAnswer("this law depends on the final q, which takes the ODE")
	}
	return l.constants(p, p.Q0)
}

// lawOf returns the law of a problem, or says why it has none.
func lawOf(p model.Problem) (law, error) {
	if err := p.Only("the list of large-time laws", 0); err != nil {
		return law{}, err
	}
	adatron, myopic := model.SameRule(p.Rule, model.Adatron{}), p.Policy == model.MyopicCost(p.Delta)
	_, kOverT := p.Policy.(model.KOverT)
	switch inner, _ := p.Policy.(model.Inner); {
	case p.Policy == model.All{}:
		return law{"With every label bought, the error falls as a power of t.", 1e4, false, passiveConstants, false}, nil
	case adatron && kOverT:
		return law{"The error falls as 1/t, and the cost grows as ln t.", 1e12, true, kOverTConstants, true}, nil
	case adatron && inner.K > 0:
		return law{"The queries never thin out, so the cost is linear.", 1e4, false, linearConstants, true}, nil
	case adatron && myopic:
		return law{"The threshold and the error fall as 1/t, and the cost grows as ln t.", 1e12, true, myopicConstants, false}, nil
	case myopic && model.SameRule(p.Rule, model.Logistic{}):
		return law{"A conjecture, not a theorem: the threshold tends to a nonzero limit, " +
			"the error falls as t^(-1/3), and the cost grows as t^(2/3).", 1e6, false, logisticConstants, false}, nil
	}
	return law{}, fail.NoAnswer("no law is known for this rule and policy: there are laws for adatron under myopic-cost, " +
		"k-over-t:K, inner:K and all, for logistic under myopic-cost, and for hebb and perceptron under all")
}

// DefaultPolicy names a policy under which a rule has a law. A gain that is
// constant on each side has one only when every label is bought.
func DefaultPolicy(rule model.Rule) string {
	if model.GainDegree(rule) == 0 {
		return "all"
	}
	return "myopic-cost"
}

// DefaultDims keeps the K/t rule clear of the small dimensions at which it stalls.
func DefaultDims(policy model.Policy) []int {
	if _, ok := policy.(model.KOverT); ok {
		return []int{1000, 4000}
	}
	return []int{32, 128, 512}
}

// Diverging reports whether q, though still finite, is running away: a gain of
// degree 1 makes it grow exponentially once η is too large.
func Diverging(p model.Problem, at model.Point) bool {
	return model.GainDegree(p.Rule) == 1 && at.Norm2 > 1000*p.Q0
}

func myopicConstants(p model.Problem, _ float64) ([]Constant, error) {
	l, err := asymptotics.AdatronMyopic(p.Eta, p.Delta)
	if err != nil {
		return nil, err
	}
	return adatronConstants(p, l)
}

func kOverTConstants(p model.Problem, finalNorm2 float64) ([]Constant, error) {
	l, err := asymptotics.KOverT(p.Eta, p.Delta, p.Policy.(model.KOverT).K/math.Sqrt(finalNorm2))
	if err != nil {
		return nil, err
	}
	return adatronConstants(p, l)
}

func adatronConstants(p model.Problem, l asymptotics.AdatronLaw) ([]Constant, error) {
	kappa := threshold(p.Policy.(model.Bounded))
	critical, err := asymptotics.CriticalKOverT(p.Eta, p.Delta)
	if err != nil {
		return nil, err
	}
	constants := []Constant{
		{Name: "z", Value: l.Z},
		{Name: "t_error", Value: l.Error, Estimate: Level(model.Error, -1)},
		{Name: "t_threshold_over_sqrt_q", Value: l.Threshold,
			Estimate: level(func(p model.Point) float64 { return kappa(p) / norm(p) }, -1)},
		{Name: "queries_per_log_t", Value: l.Queries, Estimate: Rise(model.Queries, 0)},
		{Name: "mistakes_per_log_t", Value: l.Mistakes, Estimate: Rise(model.Mistakes, 0)},
		{Name: "cost_per_log_t", Value: l.Cost, Estimate: Rise(model.Cost, 0)},
		{Name: "log_error_per_query", Value: l.LogErrorPerQuery, Estimate: logErrorPerQuery, Implied: true},
		exponent("error_exponent", -1, errorExponent),
		exponent("cost_exponent", 0, costExponent),
		{Name: "critical_k_over_sqrt_q", Value: critical.Threshold},
	}
	if p.Delta == 0 { // Free labels have no best K.
		return constants, nil
	}
	best, err := asymptotics.BestKOverT(p.Eta, p.Delta)
	return append(constants,
		Constant{Name: "best_cost_per_log_t", Value: best.Cost},
		Constant{Name: "best_k_over_sqrt_q", Value: best.Threshold}), err
}

func linearConstants(p model.Problem, finalNorm2 float64) ([]Constant, error) {
	if p.Delta == 0 {
		return nil, fail.NoAnswer("no law at Δ = 0: the cost of a constant threshold is linear only if labels have a price")
	}
	rate, err := asymptotics.AdatronConstantCost(p.Eta, p.Delta, p.Policy.(model.Inner).K/math.Sqrt(finalNorm2))
	return []Constant{
		{Name: "cost_per_t", Value: rate, Estimate: Rise(model.Cost, 1)},
		exponent("cost_exponent", 1, costExponent),
	}, err
}

func logisticConstants(p model.Problem, _ float64) ([]Constant, error) {
	const third = 1.0 / 3
	l, err := asymptotics.LogisticMyopic(p.Eta, p.Delta)
	return []Constant{
		{Name: "s", Value: l.S, Estimate: level(func(p model.Point) float64 { return norm(p) * math.Tan(math.Pi*p.Error) }, 0)},
		{Name: "threshold", Value: l.Threshold, Estimate: level(threshold(p.Policy.(model.Bounded)), 0)},
		{Name: "norm_coefficient", Value: l.Norm, Estimate: level(norm, third)},
		{Name: "error_coefficient", Value: l.Error, Estimate: Level(model.Error, -third)},
		{Name: "queries_coefficient", Value: l.Queries, Estimate: Rise(model.Queries, 2*third)},
		{Name: "mistakes_coefficient", Value: l.Mistakes, Estimate: Rise(model.Mistakes, 2*third)},
		{Name: "cost_coefficient", Value: l.Cost, Estimate: Rise(model.Cost, 2*third)},
		exponent("error_exponent", -third, errorExponent),
		exponent("cost_exponent", 2*third, costExponent),
	}, err
}

func passiveConstants(p model.Problem, _ float64) ([]Constant, error) {
	l, err := asymptotics.PassiveError(p.Rule, p.Eta)
	return []Constant{
		{Name: "error_coefficient", Value: l.Coefficient, Estimate: Level(model.Error, l.Exponent)},
		{Name: "error_exponent", Value: l.Exponent, Estimate: errorExponent, Exponent: true},
	}, err
}
