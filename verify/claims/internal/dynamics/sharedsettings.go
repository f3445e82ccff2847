package dynamics

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

var someNoise = model.Noise{Flip: 0.05, Sigma: 0.5}

// sharedSettingClaims covers what both sides use beyond the paper's setting.
func sharedSettingClaims() []verify.Claim {
	forCleanLabels := func(delta float64, _ model.Noise) model.Policy { return model.MyopicCost(delta, model.Noise{}) }
	return []verify.Claim{
		claim.New(verify.Claim{
			ID: "shared/myopic-noise", Source: claim.Derived,
			Statement: "Under label noise too, the myopic policy queries just where a mistake is likelier than Δ.",
			Sides:     [2]string{"the policy", "sampled mistakes"},
		}, labels{someNoise}.againstMyopic, model.MyopicCost, map[string]myopic{
			"the threshold for clean labels": forCleanLabels,
		}),
		claim.New(verify.Claim{
			ID: "shared/kinouchi-caticha", Source: "Kinouchi and Caticha (1992), with label noise as derived here",
			Statement: "The gain of kinouchi-caticha is √q tan θ times the mean pull towards the " +
				"teacher at that margin, which lowers the error fastest.",
			Sides: [2]string{"the gain", "sampled labels"},
		}, gainAgainstPull, someNoise, map[string]model.Noise{
			"a gain that expects no flips": {Sigma: someNoise.Sigma},
		}),
		claim.New(verify.Claim{
			ID: "shared/rate", Source: "the definition of the schedule",
			Statement: "An annealed rate starts at η, and solves dη/dt = −POWER·η/(TAU + t).",
			Sides:     [2]string{"the rate", "its differential equation"},
		}, rateAgainstSlope, 0, map[string]float64{"the rate of a later time": 1.0 / smallD}),
		claim.New(verify.Claim{
			ID: "shared/spectrum", Source: "the definition of a spectrum",
			Statement: "A normalised spectrum keeps its variances and its proportions, " +
				"and gives the teacher's field the variance 1.",
			Sides: [2]string{"the normalised groups", "sums over their coordinates"},
		}, groupsAgainstCoordinates, model.Spectrum.Normalised, map[string]func(model.Spectrum) []model.Group{
			"a teacher of unit length, whatever the variances": withUnitTeacher,
		}),
	}
}

func withUnitTeacher(s model.Spectrum) []model.Group {
	groups, length := s.Normalised(), 0.0
	for _, g := range groups {
		length += g.Share * g.Teacher
	}
	for i := range groups {
		groups[i].Teacher /= length
	}
	return groups
}

func stateAt(angle, q float64) model.State {
	return model.State{Norm2: q, Overlap: math.Sqrt(q) * math.Cos(angle), Perp: math.Sqrt(q) * math.Sin(angle)}
}

// gainAgainstPull rests on this: a step G lowers θ by Gv − ½G² cot θ, where v is the sample's
// coordinate towards the teacher. The best G at a margin is therefore tan θ E[v | margin].
func gainAgainstPull(t *claim.T, expected model.Noise) {
	const angle, q = 0.7, 2
	rule, source := model.KinouchiCaticha{Noise: expected}.At(stateAt(angle, q)), rng.New(t.Seed)
	sin, cos := math.Sincos(angle)
	var residuals [4]stats.Moments // for u below −1, 0, 1 and ∞
	for range check.ByTier(t.Env, 400_000, 8_000_000) {
		along, across := source.Normal(), source.Normal()
		label := labels{someNoise}.draw(source, cos*along+sin*across)
		u := label * along
		residuals[int(min(max(u+2, 0), 3))].Add(label*across - rule.Gain(math.Sqrt(q)*u)/(math.Sqrt(q)*sin/cos))
	}
	for i, margins := range [...]string{"u < −1", "−1 < u < 0", "0 < u < 1", "u > 1"} {
		t.Add(check.MeanOf(residuals[i]).Agrees("the pull less its prediction, for "+margins,
			0, check.ByTier(t.Env, 0.1, 0.025)))
	}
}

// rateAgainstSlope reads the rate this much too late.
func rateAgainstSlope(t *claim.T, delay float64) {
	const eta, step = 3, 1e-5
	for _, r := range []model.Anneal{{Tau: 20, Power: 1}, {Tau: 0.5, Power: 0.5}, {Tau: 4, Power: 2}} {
		p := model.Problem{Eta: eta, Rate: r}
		at := func(time float64) float64 { return claim.Must(p.EtaAt(time + delay)) }
		t.Add(check.Close(fmt.Sprintf("%v at t = 0", r), at(0), eta, 1e-15, "rounding"))
		for _, time := range []float64{0.3, 7, 1e6} {
			h := step * (r.Tau + time)
			power := (at(time-h) - at(time+h)) / (2 * step * at(time))
			t.Add(check.Close(fmt.Sprintf("%v: its power at t = %g", r, time), power, r.Power,
				1e-8, "the truncation and rounding of a central difference"))
		}
	}
}

func groupsAgainstCoordinates(t *claim.T, normalise func(model.Spectrum) []model.Group) {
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
		t.Under("group %d", j+1).Add(
			check.Close("variance", g.Variance, given[j].Variance, rounding, "rounding"),
			check.Close("share", g.Share, given[j].Share/d, rounding, "rounding"),
			check.Close("teacher, over that of group 1",
				g.Teacher/groups[0].Teacher, given[j].Teacher/given[0].Teacher, rounding, "rounding"))
	}
	t.Add(check.Close("variance of the teacher's field", field, 1, rounding, "rounding"))
}
