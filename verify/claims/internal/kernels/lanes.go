package kernels

import (
	"fmt"
	"strings"

	"github.com/margincheck/margincheck/internal/num/array"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

const lanesPolicy = "expr:exp(-margin^2*t/s); s(0) = 1; ds/dt = s*(wrong - 0.3*queried)"

func lanesClaim() verify.Claim {
	test := func(t *claim.T, packedPolicy string) {
		groups := []model.Group{{Variance: 2, Share: 1, Teacher: 1}, {Variance: 0.5, Share: 3, Teacher: 1}}
		packedAgainstAlone(t, packedPolicy, nil)
		packedAgainstAlone(t.Under("with a spectrum"), packedPolicy, &model.Spectrum{Groups: groups})
	}
	return claim.New(verify.Claim{
		ID: "kernels/lanes", Source: claim.Derived,
		Statement: "On every kernel of this CPU, a run gives the same bits whether it is stepped " +
			"together with others, in lanes, or on its own.",
		Sides: [2]string{
			"array programs, on many runs at once", "a call of the policy and the rule for each sample",
		},
	}, test, lanesPolicy, map[string]string{
		"the time of the next step": strings.Replace(lanesPolicy, "*t/", "*(t + 1/20)/", 1),
	})
}

func packedAgainstAlone(t *claim.T, packedPolicy string, spectrum *model.Spectrum) {
	const most, horizon = 2*array.Width + 1, 8
	p := model.Problem{
		Rule: model.Logistic{}, Eta: 2, Delta: 0.1, Q0: 1, Spectrum: spectrum,
		Noise: model.Noise{Flip: 0.1, Sigma: 0.3}, Decay: 0.1, Rate: model.Anneal{Tau: 2, Power: 1},
	}
	for _, name := range sim.Kernels() {
		ends := func(policy string, runs, workers int) (points []model.Point) {
			o := sim.Options{
				D: 20, Runs: runs, Times: []float64{horizon}, Engine: sim.Reduced, Kernel: name,
				Seed: t.Seed, Workers: workers,
			}
			t.Each(t.WithPolicy(p, policy, horizon), o, func(run []model.Point) { points = append(points, run[0]) })
			return points
		}
		alone := ends(lanesPolicy, most, most) // With a worker for each run, none shares a pack.
		for _, runs := range []int{5, array.Width - 1, array.Width, array.Width + 1, most} {
			same := 0.0
			for i, end := range ends(packedPolicy, runs, 1) {
				same += numeric.Indicator(end == alone[i])
			}
			t.Add(check.Close(fmt.Sprintf("%s: equal runs of %d", name, runs), same, float64(runs), 0,
				"both take the same operations on the same stream"))
		}
	}
}
