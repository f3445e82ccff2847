package laws

import (
	"math"
	"strings"

	"github.com/margincheck/margincheck/asymptotics"
	"github.com/margincheck/margincheck/model"
)

// Constant is one number of a law, and the way to read it from a curve.
type Constant struct {
	asymptotics.Constant
	// Estimate is nil for a constant that no single curve shows.
	Estimate Estimator
	// Until is the last time at which runs are read for it: +Inf, as a rule, and 0 if never.
	Until float64
	// Exponent marks a power of t, whose error is absolute and not relative.
	Exponent bool
}

// Scale returns what the constant's error is a fraction of.
func (c Constant) Scale() float64 {
	if c.Exponent {
		return 1
	}
	return math.Abs(c.Value)
}

// regretVisible is the last time at which runs are read for a logarithmic regret under
// label noise. The teacher's own mistakes scatter as √(t/d), which soon drowns a logarithm.
const regretVisible = 1e4

func constantsOf(p model.Problem, law asymptotics.Law) (constants []Constant) {
	for _, closed := range law.Constants {
		c := Constant{Constant: closed, Estimate: estimatorOf(closed.Name, p, law)}
		c.Exponent = strings.HasSuffix(c.Name, "_exponent")
		switch {
		case c.Estimate == nil, c.Name == "regret_exponent": // One run's regret need not even rise.
		case c.Exponent && law.Value("plateau_error") > 0: // The plateau itself is the sharper test.
		case c.Name == "regret_per_log_t":
			c.Until = regretVisible
		default:
			c.Until = math.Inf(1)
		}
		constants = append(constants, c)
	}
	return constants
}

// estimatorOf returns the estimator of a named constant, or nil. Its curves hold the regret in place of the cost.
func estimatorOf(name string, p model.Problem, law asymptotics.Law) Estimator {
	const third = 1.0 / 3
	norm := func(p model.Point) float64 { return math.Sqrt(p.Norm2) }
	scale := func(p model.Point) float64 { return norm(p) * math.Tan(math.Pi*p.Error) }
	kappa := func(at model.Point) float64 { // The policy itself says how far it reaches.
		threshold, _ := p.Policy.(model.Bounded).Reach(at.State())
		return threshold
	}
	return map[string]Estimator{
		"t_error":                 Level(model.Error, -1),
		"sqrt_t_error":            Level(model.Error, -0.5),
		"plateau_error":           Level(model.Error, 0),
		"error_coefficient":       Level(model.Error, law.Value("error_exponent")),
		"plateau_q":               Level(model.Norm2, 0),
		"norm_coefficient":        level(norm, third),
		"s":                       level(scale, 0),
		"threshold":               level(kappa, 0),
		"t_threshold_over_sqrt_q": level(func(p model.Point) float64 { return kappa(p) / norm(p) }, -1),
		"queries_per_log_t":       Rise(model.Queries, 0),
		"queries_coefficient":     Rise(model.Queries, 2*third),
		"mistakes_per_log_t":      Rise(model.Mistakes, 0),
		"mistakes_coefficient":    Rise(model.Mistakes, 2*third),
		"cost_per_log_t":          Rise(model.Cost, 0),
		"cost_coefficient":        Rise(model.Cost, 2*third),
		"cost_per_t":              Rise(model.Cost, 1),
		"log_error_per_query":     logErrorPerQuery,
		"error_exponent":          ErrorExponent,
		"cost_exponent":           CostExponent,
	}[asCost.Replace(name)]
}

var asCost = strings.NewReplacer("regret_rate", "cost_per_t", "regret", "cost")

// DefaultPolicy names the policy of a rule's best-known law. The classical
// laws of Hebb, the perceptron and Kinouchi and Caticha buy every label.
func DefaultPolicy(rule model.Rule) string {
	if _, fastest := rule.(model.KinouchiCaticha); fastest || model.GainDegree(rule) == 0 {
		return "all"
	}
	return "myopic-cost"
}

// DefaultDims keeps the K/t policy clear of the small dimensions at which it stalls.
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
