package selftrain

import (
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/selftrain"
	"github.com/margincheck/margincheck/internal/selftrain/oracle"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

type newNoise func(a, g [][]float64, batch int, c float64) selftrain.Noise

func batchOfOne(a, g [][]float64, _ int, c float64) selftrain.Noise {
	return selftrain.NewNoise(a, g, 1, c)
}

func noiseClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "selftrain/variance-ratio", Source: paper + ", Theorem 3.2; the noise term is reconstructed here",
		Statement: "The noise term is least at λ* = C/D, where N(λ*)/N(0) ≤ 1; a λ outside 0 to 2λ* raises it.",
		Sides:     [2]string{"the closed form", "all nᵇ batches, and a numerical search"},
	}, varianceRatio, selftrain.NewNoise, map[string]newNoise{"the size of the batch is ignored": batchOfOne})
}

func varianceRatio(t *claim.T, build newNoise) {
	r := rng.New(t.Seed)
	for size := 1; size <= 4; size++ {
		batches := oracle.Batches{A: normals(r, 5, 3, 1), G: normals(r, 5, 3, 1), Size: size, C: 0.05 + r.Float64()}
		found := claim.Must(batches.Minimiser())
		noise, unmixed := build(batches.A, batches.G, size, batches.C), batches.Noise(0)
		best, ratio := noise.Best()
		t.Under("batches of %d", size).Add(
			toRounding("N(0)", noise.At(0), unmixed),
			toRounding("N(0.3)", noise.At(0.3), batches.Noise(0.3)),
			check.Close("λ*", best, found, rounding, "rounding"),
			check.Close("N(λ*)/N(0)", ratio, batches.Noise(found)/unmixed, rounding, "rounding"),
			check.AtMost("N(λ*) against N(0)", batches.Noise(best), unmixed, rounding*unmixed, "rounding"),
			toRounding("N(2λ*) against N(0)", batches.Noise(2*best), unmixed),
			check.Below("N(0) is below N just under that range", unmixed, batches.Noise(min(0, 2*best)-0.01),
				rounding*unmixed, "rounding"),
			check.Below("N(0) is below N just over that range", unmixed, batches.Noise(max(0, 2*best)+0.01),
				rounding*unmixed, "rounding"))
	}
}
