package claim

import (
	"cmp"
	"math"

	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// A Prediction is the spread of the problem after the Change, multiplied by 1 + Excess.
type Prediction struct {
	Change Change
	Excess float64
}

// SpreadClaim completes a claim that runs have the predicted standard deviations, at the study's one time.
// Of its two dimensions the larger is judged. The smaller bounds the correction in 1/d.
func (s Study) SpreadClaim(c verify.Claim, wrong map[string]Prediction) verify.Claim {
	c.Source = Derived
	c.Sides = cmp.Or(c.Sides, [2]string{"the covariance equation", "the standard deviation of SGD"})
	return New(c, s.testSpread, Prediction{Change: Unchanged}, wrong)
}

func (s Study) testSpread(t *T, prediction Prediction) {
	p, size := s.Problem, check.ByTier(t.Env, s.Quick, s.Full)
	conservesNorm := p.Rule == model.Adatron{} && p.Eta == 2
	assumed := p
	prediction.Change(&assumed)
	predicted := Must(theory.Fluctuations(t.Ctx, assumed, s.Times))[0]

	var moments [2][]stats.Moments
	for k, d := range size.Dims {
		moments[k] = make([]stats.Moments, len(p.Quantities()))
		t.Each(p, sim.Options{D: d, Runs: size.Runs, Times: s.Times, Seed: t.Seed}, func(run []model.Point) {
			point := run[0]
			if conservesNorm {
				// The O(1/d) noise of q inflates the spread of m until d is about 1e4.
				// Rescaling to q0 removes it, and leaves the limit's spread as it is.
				point.Overlap *= math.Sqrt(p.Q0 / point.Norm2)
			}
			for _, q := range p.Quantities() {
				moments[k][q].Add(point.Get(q))
			}
		})
	}
	for _, q := range p.Quantities() {
		// limit/conserved-norm covers a q that is conserved, and a mixture has no m.
		if q == model.Norm2 && conservesNorm || q == model.Overlap && p.Mixture != nil {
			continue
		}
		ratio := func(k int) float64 {
			return moments[k][q].SD() / predicted.SD(q, size.Dims[k]) / (1 + prediction.Excess)
		}
		measured := check.Sampled{
			Value: ratio(1), SE: ratio(1) * moments[1][q].LogSDError(), Runs: size.Runs,
			Systematic: math.Abs(ratio(0)-ratio(1)) / (float64(size.Dims[1])/float64(size.Dims[0]) - 1),
		}
		t.Add(measured.Agrees("spread of "+p.QuantityName(q)+" over its prediction", 1, size.Resolution))
	}
}
