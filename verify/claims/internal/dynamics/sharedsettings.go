package dynamics

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

var someNoise = model.Noise{Flip: 0.05, Sigma: 0.5}

// sharedSettingClaims covers what both sides use beyond the paper's setting.
func sharedSettingClaims() []verify.Claim {
	return []verify.Claim{{
		ID:        "shared/myopic-noise",
		Statement: "Under label noise too, the myopic policy queries just where a mistake is likelier than Δ.",
		Source:    derived,
		Sides:     [2]string{"the policy", "sampled mistakes"},
		Test:      myopicAgainstOutcomes(someNoise, myopicUnder(someNoise)),
		Faults: []verify.Fault{
			{Name: "the threshold for clean labels", Test: myopicAgainstOutcomes(someNoise, myopicUnder(model.Noise{}))},
		},
	}, {
		ID: "shared/kinouchi-caticha",
		Statement: "The gain of kinouchi-caticha is √q tan θ times the mean pull towards the " +
			"teacher at that margin, which lowers the error fastest.",
		Source: "Kinouchi and Caticha (1992), with label noise as derived here",
		Sides:  [2]string{"the gain", "sampled labels"},
		Test:   gainAgainstPull(model.KinouchiCaticha{Noise: someNoise}),
		Faults: []verify.Fault{{
			Name: "a gain that expects no flips",
			Test: gainAgainstPull(model.KinouchiCaticha{Noise: model.Noise{Sigma: someNoise.Sigma}}),
		}},
	}, {
		ID:        "shared/rate",
		Statement: "An annealed rate starts at η, and solves dη/dt = −POWER·η/(TAU + t).",
		Source:    "the definition of the schedule",
		Sides:     [2]string{"the rate", "its differential equation"},
		Test:      rateAgainstSlope(func(r model.Anneal) model.Rate { return r }),
		Faults: []verify.Fault{{
			Name: "the rate of a later time",
			Test: rateAgainstSlope(func(r model.Anneal) model.Rate { return lateRate{r} }),
		}},
	}, {
		ID: "shared/spectrum",
		Statement: "A normalised spectrum keeps its variances and its proportions, " +
			"and gives the teacher's field the variance 1.",
		Source: "the definition of a spectrum",
		Sides:  [2]string{"the normalised groups", "sums over their coordinates"},
		Test:   groupsAgainstCoordinates(model.Spectrum.Normalised),
		Faults: []verify.Fault{{
			Name: "a teacher of unit length, whatever the variances",
			Test: groupsAgainstCoordinates(func(s model.Spectrum) []model.Group {
				groups, length := s.Normalised(), 0.0
				for _, g := range groups {
					length += g.Share * g.Teacher
				}
				for i := range groups {
					groups[i].Teacher /= length
				}
				return groups
			}),
		}},
	}}
}

// noisyLabel draws the label of a sample with this teacher's field.
func noisyLabel(source *rng.Source, noise model.Noise, field float64) float64 {
	if noise.Sigma > 0 {
		field += noise.Sigma * source.Normal()
	}
	if noise.Flip > 0 && source.Float64() < noise.Flip {
		field = -field
	}
	return math.Copysign(1, field)
}

func stateAt(angle, q float64) model.State {
	return model.State{Norm2: q, Overlap: math.Sqrt(q) * math.Cos(angle), Perp: math.Sqrt(q) * math.Sin(angle)}
}

// gainAgainstPull rests on this: a step G lowers θ by Gv − ½G² cot θ, where v is the sample's
// coordinate towards the teacher. The best G at a margin is therefore tan θ E[v | margin].
func gainAgainstPull(stateful model.Stateful) verify.Test {
	return func(_ context.Context, env verify.Env) (checks []verify.Check, _ error) {
		const angle, q = 0.7, 2
		rule, source := stateful.At(stateAt(angle, q)), rng.New(env.Seed)
		sin, cos := math.Sincos(angle)
		var residuals [4]stats.Moments // for u below −1, 0, 1 and ∞
		for range check.ByTier(env, 400_000, 8_000_000) {
			along, across := source.Normal(), source.Normal()
			label := noisyLabel(source, someNoise, cos*along+sin*across)
			u := label * along
			residuals[int(min(max(u+2, 0), 3))].Add(label*across - rule.Gain(math.Sqrt(q)*u)/(math.Sqrt(q)*sin/cos))
		}
		for i, margins := range [...]string{"u < −1", "−1 < u < 0", "0 < u < 1", "u > 1"} {
			checks = append(checks, check.MeanOf(residuals[i]).Agrees("the pull less its prediction, for "+margins,
				0, check.ByTier(env, 0.1, 0.025)))
		}
		return checks, nil
	}
}

func rateAgainstSlope(rateOf func(model.Anneal) model.Rate) verify.Test {
	return func(context.Context, verify.Env) (checks []verify.Check, failure error) {
		const eta, step = 3, 1e-5
		for _, r := range []model.Anneal{{Tau: 20, Power: 1}, {Tau: 0.5, Power: 0.5}, {Tau: 4, Power: 2}} {
			at := func(t float64) float64 {
				rate, err := model.Problem{Eta: eta, Rate: rateOf(r)}.EtaAt(t)
				failure = cmp.Or(failure, err)
				return rate
			}
			checks = append(checks, check.Close(fmt.Sprintf("%v at t = 0", r), at(0), eta, 1e-15, "rounding"))
			for _, t := range []float64{0.3, 7, 1e6} {
				h := step * (r.Tau + t)
				checks = append(checks,
					check.Close(fmt.Sprintf("%v: its power at t = %g", r, t), (at(t-h)-at(t+h))/(2*step*at(t)), r.Power,
						1e-8, "the truncation and rounding of a central difference"))
			}
		}
		return checks, failure
	}
}

func groupsAgainstCoordinates(normalise func(model.Spectrum) []model.Group) verify.Test {
	return func(context.Context, verify.Env) (checks []verify.Check, _ error) {
		// The shares are counts, so the coordinates can be written out.
		given := []model.Group{
			{Variance: 4, Share: 2, Teacher: 3}, {Variance: 0.25, Share: 7, Teacher: 0.5}, {Variance: 9, Share: 1},
		}
		const d, rounding = 10, 1e-14
		groups := normalise(model.Spectrum{Groups: given})
		var field float64
		for j, g := range groups {
			for range int(given[j].Share) {
				field += given[j].Variance * g.Teacher / d
			}
			checks = append(checks, check.Prefixed(fmt.Sprint("group ", j+1), []verify.Check{
				check.Close("variance", g.Variance, given[j].Variance, rounding, "rounding"),
				check.Close("share", g.Share, given[j].Share/d, rounding, "rounding"),
				check.Close("teacher, over that of group 1",
					g.Teacher/groups[0].Teacher, given[j].Teacher/given[0].Teacher, rounding, "rounding"),
			})...)
		}
		return append(checks, check.Close("variance of the teacher's field", field, 1, rounding, "rounding")), nil
	}
}
