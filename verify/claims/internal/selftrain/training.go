package selftrain

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/selftrain"
	"github.com/margincheck/margincheck/internal/selftrain/oracle"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

type settings = selftrain.Settings

// newTrainer is the side that the planted faults replace.
type newTrainer func(selftrain.Method, settings, selftrain.Weights, [][]float64) *selftrain.Trainer

func swapped(asked, run selftrain.Method) newTrainer {
	return func(m selftrain.Method, s settings, w selftrain.Weights, x [][]float64) *selftrain.Trainer {
		if m == asked {
			m = run
		}
		return selftrain.NewTrainer(m, s, w, x)
	}
}

func altered(change func(*settings)) newTrainer {
	return func(m selftrain.Method, s settings, w selftrain.Weights, x [][]float64) *selftrain.Trainer {
		change(&s)
		return selftrain.NewTrainer(m, s, w, x)
	}
}

func trainingClaims() []verify.Claim {
	return []verify.Claim{
		claim.New(verify.Claim{
			ID: "selftrain/gradients", Source: reconstructed,
			Statement: "Each step of both forms of AnCon, and of every baseline, " +
				"follows the gradient of its scalar loss.",
			Sides: [2]string{"the trainer's steps", "finite differences of losses rebuilt from the whole history"},
		}, gradients, selftrain.NewTrainer, map[string]newTrainer{
			"every prediction votes":               swapped(selftrain.AnCon, selftrain.UVTE),
			"the counts are normalised":            swapped(selftrain.AnConCounts, selftrain.AnCon),
			"GCE's counts are normalised":          swapped(selftrain.GCEAnConCounts, selftrain.GCEAnCon),
			"NRC's counts are normalised":          swapped(selftrain.NRCAnConCounts, selftrain.NRCAnCon),
			"ELR's regulariser has the wrong sign": altered(func(s *settings) { s.ELRWeight *= -1 }),
			"GCE's power is off by 2%":             altered(func(s *settings) { s.GCEPower *= 1.02 }),
		}),
		claim.New(verify.Claim{
			ID: "selftrain/threshold", Source: paper,
			Statement: "AnCon's threshold is a discounted mean of the batches' confidence, " +
				"which starts at the first batch's.",
			Sides: [2]string{"the recursion", "the explicit sum"},
		}, threshold, nil, map[string][]float64{"the threshold starts at 0": {0}}),
		claim.New(verify.Claim{
			ID: "selftrain/reduces-to-vanilla", Source: claim.Derived,
			Statement: "AnCon is vanilla self-training at λ = 0, or if no pseudo label changes; " +
				"its form with raw counts is so only at λ = 0.",
			Sides: [2]string{"training with the ensemble", "training without it"},
		}, reduction, selftrain.NewTrainer, map[string]newTrainer{
			"the votes are not normalised": swapped(selftrain.AnCon, selftrain.AnConCounts),
			"λ weights the pseudo label":   altered(func(s *settings) { s.Lambda = 1 - s.Lambda }),
		}),
	}
}

// toy is a small problem whose pseudo labels often change.
type toy struct {
	selftrain.Settings
	points, source [][]float64
	batches        [][]int
}

const toyNeighbours = 3

func drawToy(ctx context.Context, r *rng.Source) toy {
	const points, width, classes, epochs, batch = 11, 4, 3, 4, 4
	t := toy{
		Settings: selftrain.Defaults(), points: normals(r, points, width, 1), source: normals(r, classes, width, 0.4),
	}
	t.Descent, t.Lambda, t.Beta = selftrain.Descent{Step: 0.5, Decay: 0.01}, 0.1+0.8*r.Float64(), r.Float64()
	for _, x := range t.points {
		x[width-1] = 1
	}
	for range epochs {
		t.batches = slices.AppendSeq(t.batches, slices.Chunk(rand.New(r).Perm(points), batch))
	}
	t.Neighbours = claim.Must(selftrain.Nearest(ctx, t.points, toyNeighbours))
	return t
}

func (t toy) train(build newTrainer, m selftrain.Method) selftrain.Weights {
	trainer := build(m, t.Settings, t.source, t.points)
	for _, batch := range t.batches {
		trainer.Step(batch)
	}
	return trainer.W
}

// gradientError returns the largest gap between a step's gradient and the loss's slope.
func (t toy) gradientError(build newTrainer, m selftrain.Method) (worst float64) {
	const h = 1e-5
	trainer := build(m, t.Settings, t.source, t.points)
	loss := oracle.Objective{
		Method: string(m), Points: t.points, Source: t.source, Neighbours: toyNeighbours,
		Lambda: t.Lambda, Beta: t.Beta, GCEPower: t.GCEPower, ELRWeight: t.ELRWeight, Decay: t.Decay,
	}
	for _, batch := range t.batches {
		before := trainer.W.Clone()
		loss.Observe(before, batch)
		trainer.Step(batch)
		for k, row := range before {
			for j := range row {
				worst = max(worst, math.Abs((row[j]-trainer.W[k][j])/t.Step-loss.Slope(before, k, j, h)))
			}
		}
	}
	return worst
}

func gradients(t *claim.T, build newTrainer) {
	worst := map[selftrain.Method]float64{}
	for i := range check.ByTier(t.Env, 4, 16) {
		problem := drawToy(t.Ctx, rng.New(t.Seed, uint64(i)))
		for _, m := range selftrain.Methods() {
			worst[m] = max(worst[m], problem.gradientError(build, m))
		}
	}
	for _, m := range selftrain.Methods() {
		t.Add(check.Close(fmt.Sprintf("%s: largest error of a gradient", m), worst[m], 0, 2e-8,
			"central differences: h²/6 at h = 1e-5, times a third derivative below 1000"))
	}
}

// threshold feeds the recursion some batches that the sum does not see.
func threshold(t *claim.T, unseen []float64) {
	r := rng.New(t.Seed)
	for _, beta := range []float64{0, 0.5, 0.9, 0.999, 1} {
		recursion := selftrain.Threshold{Beta: beta}
		for _, mean := range unseen {
			recursion.Update(mean)
		}
		var means []float64
		var worst float64
		for m := range 100 {
			means = append(means, 0.2+0.8*r.Float64())
			worst = max(worst, math.Abs(recursion.Update(means[m])-oracle.Threshold(beta, means)))
		}
		t.Add(check.Close(fmt.Sprintf("β = %g: largest gap over 100 batches", beta), worst, 0, rounding, "rounding"))
	}
}

func reduction(t *claim.T, build newTrainer) {
	free := drawToy(t.Ctx, rng.New(t.Seed))
	// Each point lies along the weights of one class, with a margin that these small steps cannot undo.
	stable := free
	stable.Step, stable.source = 0.01, [][]float64{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}
	stable.points = selftrain.Zeros(len(free.points), 4)
	for i, x := range stable.points {
		x[i%3], x[3] = 1+float64(i)/5, 1
	}
	free.Lambda = 0
	distance := func(t toy, a, b selftrain.Method) float64 {
		return floats.Distance(slices.Concat(t.train(build, a)...), slices.Concat(t.train(build, b)...), 2)
	}
	for _, pair := range [][2]selftrain.Method{
		{selftrain.AnCon, selftrain.Vanilla}, {selftrain.UVTE, selftrain.Vanilla}, {selftrain.GCEAnCon, selftrain.GCE},
		{selftrain.AnConCounts, selftrain.Vanilla}, {selftrain.NRCAnCon, selftrain.NRC},
	} {
		name := fmt.Sprintf("distance of %s from %s", pair[0], pair[1])
		t.Add(check.Close(name+" at λ = 0", distance(free, pair[0], pair[1]), 0, rounding, "rounding"))
		name, gap := name+" with stable labels", distance(stable, pair[0], pair[1])
		if pair[0] == selftrain.AnConCounts || pair[0] == selftrain.NRCAnCon {
			t.Add(check.Below("0 is below the "+name, 0, gap, rounding, "rounding"))
		} else {
			t.Add(check.Close(name, gap, 0, rounding, "rounding"))
		}
	}
}
