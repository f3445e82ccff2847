package stream

import (
	"fmt"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// reflection holds the preprocessing and the rate under which each step should be a reflection.
type reflection struct {
	steps string
	eta   float64
}

func reflectionClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "stream/unit-rows-conserve-q", Source: claim.Derived,
		Statement: "On any data with rows of norm √d, Adatron at η = 2 is a reflection and leaves q exactly at q0.",
		Sides:     [2]string{"the identity", "epochs over noisy data"},
	}, reflectionTest, reflection{unitRows, 2}, map[string]reflection{
		"rows left at their own lengths": {"standardise", 2},
		"η off by 2%":                    {unitRows, 2.04},
	})
}

func reflectionTest(t *claim.T, r reflection) {
	const rows, q0 = 2000, 3
	for _, d := range []int{2, 11, 40} {
		data := claim.Must(stream.Prepare(awkwardData(t.Seed, rows, d), r.steps))
		run := claim.Must(stream.Epoch(t.Ctx, data, stream.Method{Policy: model.All{}},
			stream.Learner{Rule: model.Adatron{}, Eta: r.eta, Q0: q0}, t.Seed))
		t.Add(check.Close(fmt.Sprint("q at d = ", d), run.Norm2, q0,
			q0*rows*float64(d)*0x1p-52, "a rounding for each entry of each row"))
	}
}
