package selftrain

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/proptest"
	oracle "github.com/margincheck/margincheck/internal/selftrain/oracle"
)

func TestMain(m *testing.M) { proptest.Main(m) }

const rounding = 1e-12

func uniform(t *rapid.T, name string, lo, hi float64) float64 {
	return proptest.Uniform(lo, hi).Draw(t, name)
}

func matrix(t *rapid.T, name string, rows, columns int, sd float64) [][]float64 {
	m, r := Zeros(rows, columns), rng.New(rapid.Uint64().Draw(t, name), rng.Key(name))
	for _, row := range m {
		r.FillNormal(row)
		floats.Scale(sd, row)
	}
	return m
}

type problem struct {
	Settings
	points, source [][]float64
	batches        [][]int
	neighbours     int
}

func drawProblem(t *rapid.T, weightSize float64) problem {
	n, width, classes := rapid.IntRange(1, 8).Draw(t, "n"), rapid.IntRange(3, 5).Draw(t,
		"width"), rapid.IntRange(2, 4).Draw(t, "classes")
	p := problem{
		Settings: Defaults(), points: matrix(t, "points", n, width, 1),
		source:     matrix(t, "source", classes, width, weightSize),
		neighbours: rapid.IntRange(1, 5).Draw(t, "neighbours"),
	}
	p.Lambda, p.Beta, p.GCEPower = uniform(t, "lambda", 0, 1), uniform(t, "beta", 0.1, 1), uniform(t, "q", 0.1, 1)
	var all []int
	for i, x := range p.points {
		x[width-1], all = 1, append(all, i)
	}
	for range 5 {
		p.batches = append(p.batches, rapid.Permutation(all).Draw(t, "order")[:rapid.IntRange(1, n).Draw(t, "size")])
	}
	var err error
	if p.Neighbours, err = Nearest(t.Context(), p.points, p.neighbours); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestStepsFollowTheLoss(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, m := drawProblem(t, 0.5), rapid.SampledFrom(Methods()).Draw(t, "method")
		trainer := NewTrainer(m, p.Settings, p.source, p.points)
		loss := oracle.Objective{
			Method: string(m), Points: p.points, Source: p.source, Neighbours: p.neighbours,
			Lambda: p.Lambda, Beta: p.Beta, GCEPower: p.GCEPower, ELRWeight: p.ELRWeight, Decay: p.Decay,
		}
		for _, batch := range p.batches {
			before := trainer.W.Clone()
			loss.Observe(before, batch)
			trainer.Step(batch)
			for k, row := range before {
				for j := range row {
					if got, want := (row[j]-trainer.W[k][j])/p.Step, loss.Slope(before, k, j,
						1e-5); !(math.Abs(got-want) <= 2e-8) {
						t.Fatalf("gradient %d, %d is %g, and the loss's slope %g", k, j, got, want)
					}
				}
			}
		}
	})
}

// A softmax does not see a shift of all logits, so no gradient has a part along it,
// even where probabilities underflow.
func TestSumOverClassesOnlyDecays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := proptest.LogUniform(1e-3, 1e6).Draw(t, "weights")
		p, m := drawProblem(t, size), rapid.SampledFrom(Methods()).Draw(t, "method")
		p.Lambda = rapid.SampledFrom([]float64{0, p.Lambda, 1}).Draw(t, "extreme")
		trainer := NewTrainer(m, p.Settings, p.source, p.points)
		for _, batch := range p.batches {
			trainer.Step(batch)
		}
		want := floats.Sum(slices.Concat(p.source...)) * math.Pow(1-p.Step*p.Decay, float64(len(p.batches)))
		if got := floats.Sum(slices.Concat(trainer.W...)); !(math.Abs(got-want) <= rounding*(1+size)) {
			t.Fatalf("the weights sum to %g, want %g", got, want)
		}
	})
}

func TestTargetsAreDistributionsThatFavourTheLabel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 0.1)
		p.Step = 5 // Labels change often.
		trainer := NewTrainer(rapid.SampledFrom([]Method{AnCon, UVTE}).Draw(t, "method"),
			p.Settings, p.source, p.points)
		for _, batch := range p.batches {
			trainer.Step(batch)
			for j, i := range batch {
				target := trainer.batch.targets[j]
				if !(math.Abs(floats.Sum(target)-1) <= rounding && slices.Min(target) >= 0 &&
					target[trainer.Labels[i]] >= 1-p.Lambda) {
					t.Fatalf("target %v for label %d", target, trainer.Labels[i])
				}
			}
		}
	})
}

func TestNearestMatchesSorting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 1)
		for i, want := range oracle.Neighbours(p.points, p.neighbours) {
			if !slices.Equal(p.Neighbours[i], want) {
				t.Fatal(cmp.Diff(want, p.Neighbours[i]))
			}
		}
	})
}

func TestECEMatchesResiduals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		correct, bins := rapid.SliceOfN(rapid.Bool(), 1, 30).Draw(t, "correct"), rapid.IntRange(1, 20).Draw(t, "bins")
		confidence, halves := make([]float64, len(correct)), [2]Reliability{make(Reliability, bins),
			make(Reliability, bins)}
		for i := range correct {
			confidence[i] = uniform(t, "confidence", 0, 1)
			halves[i%2].Add(confidence[i], correct[i])
		}
		halves[0].Pool(halves[1])
		if got, want := halves[0].ECE(), oracle.ECE(confidence, correct, bins); !(math.Abs(got-want) <= rounding) {
			t.Fatalf("ECE %g, want %g", got, want)
		}
	})
}

func TestTailBelowBothBounds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		chances := make([]float64, rapid.IntRange(1, 60).Draw(t, "n"))
		for i := range chances {
			chances[i] = 1 - proptest.LogUniform(1e-3, 1).Draw(t, "miss")
		}
		n, p := len(chances), stat.Mean(chances, nil)
		q := p * uniform(t, "q/p", 0, 1)
		b := Chernoff(n, p, q)
		tail := oracle.Tail(chances, int(q*float64(n)))
		if !(tail <= b.KL*(1+rounding) && b.KL <= b.Lemma*(1+rounding)) {
			t.Fatalf("tail %g, bounds %+v", tail, b)
		}
	})
}

func TestEnsembleBoundIsTheLemmaAtOneHalf(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		votes, p := rapid.IntRange(1, 1000).Draw(t, "votes"), uniform(t, "p", 0.5001, 1)
		lemma := Chernoff(votes, p, 0.5)
		if got := EnsembleBound(votes, p); !(math.Abs(got/lemma.Lemma-1) <= rounding) {
			t.Fatalf("bound %g, lemma %g", got, lemma.Lemma)
		}
	})
}

func TestNoiseMatchesEnumeration(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, size := rapid.IntRange(1, 4).Draw(t, "n"), proptest.LogUniform(1e-6, 1e6).Draw(t, "size")
		b := oracle.Batches{
			A: matrix(t, "a", n, 2, size), G: matrix(t, "g", n, 2, size), Size: rapid.IntRange(1, 3).Draw(t, "b"),
			C: uniform(t, "c", 0.01, 2),
		}
		noise, lambda := NewNoise(b.A, b.G, b.Size, b.C), uniform(t, "lambda", -2, 2)
		if got, want := noise.At(lambda), b.Noise(lambda); !(math.Abs(got-want) <= rounding*size*size) {
			t.Fatalf("N(%g) = %g, want %g", lambda, got, want)
		}
		if _, ratio := noise.Best(); !(0 <= ratio && ratio <= min(1, b.Noise(lambda)/b.Noise(0)+rounding)) {
			t.Fatalf("the least ratio is %g, and that at %g is %g", ratio, lambda, b.Noise(lambda)/b.Noise(0))
		}
	})
}
