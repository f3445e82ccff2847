package kernels

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// A slip is what the engines other than the referee get wrong.
type slip func(*model.Problem, *sim.Options)

// band has both edges in play, and leaves mistakes on either side.
var band = model.Band{Lo: 0.1, Hi: 1.5}

func sameLawClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "kernels/same-law", Source: claim.Derived,
		Statement: "On every kernel of this CPU, the vector and reduced engines give the same " +
			"distribution of results as the vector engine in plain Go.",
		Sides: [2]string{"the portable vector engine", "each other engine and kernel"},
	}, sameLaw, func(*model.Problem, *sim.Options) {}, map[string]slip{
		// For Adatron, noise of variance v acts on (m, q) as η·v does, with a narrower band.
		"noise of variance 1.1": func(p *model.Problem, _ *sim.Options) {
			p.Eta *= 1.1
			p.Policy = model.Band{Lo: band.Lo / math.Sqrt(1.1), Hi: band.Hi / math.Sqrt(1.1)}
		},
		"a coordinate dropped": func(_ *model.Problem, o *sim.Options) { o.D-- },
	})
}

func sameLaw(t *claim.T, spoil slip) {
	// The first d is in double precision. The second is in single precision, and no whole number of vectors.
	for _, d := range []int{3, singleFrom + 3} {
		var referee claim.Values
		for _, kernel := range sim.Kernels() { // The first is the portable one.
			for _, engine := range []sim.Engine{sim.Vector, sim.Reduced} {
				p := model.Problem{Rule: model.Adatron{}, Policy: band, Eta: 1.5, Delta: 0.1, Q0: 1}
				o := sim.Options{D: d, Times: []float64{1}, Runs: check.ByTier(t.Env, 4000, 80_000), Kernel: kernel}
				name := fmt.Sprintf("%s on %s, d = %d", engine, kernel, d)
				if referee == nil {
					referee = t.Sample(name, engine, sim.Each, p, o)[0]
					continue
				}
				spoil(&p, &o)
				t.Under("%s", name).SameLaw(t.Sample(name, engine, sim.Each, p, o)[0], referee,
					check.ByTier(t.Env, 0.1, 0.025), model.Overlap, model.Norm2, model.Cost)
			}
		}
	}
}
