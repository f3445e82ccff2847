package selftrain

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/internal/selftrain"
	"github.com/margincheck/margincheck/internal/selftrain/oracle"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func referenceClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "selftrain/reference", Source: reconstructed,
		Statement: "The votes, nine methods' weights, calibration, " +
			"tails and noise match an independent implementation.",
		Sides: [2]string{"this implementation", "stored outside values"},
	}, againstStored, subject{selftrain.NewTrainer, selftrain.NewNoise}, map[string]subject{
		"λ is off by 2%":                   {altered(func(s *settings) { s.Lambda *= 1.02 }), selftrain.NewNoise},
		"the size of the batch is ignored": {selftrain.NewTrainer, batchOfOne},
	})
}

// subject holds the parts that the planted faults replace.
type subject struct {
	trainer newTrainer
	noise   newNoise
}

func againstStored(t *claim.T, s subject) {
	t.Stored(11, map[string]claim.Solver{
		"ancon_memory":          claim.Decoding(memoryValues),
		"self_training":         claim.Decoding(s.trainingValues),
		"ece":                   claim.Decoding(eceValues),
		"poisson_binomial_tail": claim.Decoding(tailValues),
		"identical_votes":       claim.Decoding(copiesValues),
		"variance_ratio":        claim.Decoding(s.noiseValues),
	})
}

type memoryInput struct {
	settings
	Batches []struct {
		Points []int
		Probs  [][]float64
	}
}

func memoryValues(_ *claim.T, in memoryInput) claim.Fields {
	points, classes := 0, len(in.Batches[0].Probs[0])
	for _, batch := range in.Batches {
		points = max(points, slices.Max(batch.Points)+1)
	}
	anchor := selftrain.NewAnchor(selftrain.AnCon, in.settings, points, classes)
	var thresholds, allTargets []any
	for _, batch := range in.Batches {
		var labels []int
		for _, p := range batch.Probs {
			labels = append(labels, floats.MaxIdx(p))
		}
		targets := selftrain.Zeros(len(labels), classes)
		anchor.Targets(targets, batch.Probs, labels, batch.Points)
		thresholds, allTargets = append(thresholds, anchor.Delta), append(allTargets, targets)
	}
	return claim.Fields{"thresholds": thresholds, "targets": allTargets, "votes": anchor.Votes}
}

type trainingInput struct {
	X, W0              [][]float64
	Batches            [][]int
	Step, Beta, Lambda float64
	Decay              float64 `json:"weight_decay"`
	GCEPower           float64 `json:"gce_q"`
	ELRWeight          float64 `json:"elr_weight"`
	Neighbours         int     `json:"nrc_neighbours"`
}

func (s subject) trainingValues(t *claim.T, in trainingInput) claim.Fields {
	neighbours := claim.Must(selftrain.Nearest(t.Ctx, in.X, in.Neighbours))
	problem := toy{points: in.X, source: in.W0, batches: in.Batches, Settings: settings{
		Descent: selftrain.Descent{Step: in.Step, Decay: in.Decay},
		Lambda:  in.Lambda, Beta: in.Beta, GCEPower: in.GCEPower, ELRWeight: in.ELRWeight, Neighbours: neighbours,
	}}
	weights := claim.Fields{}
	for _, m := range selftrain.Methods() {
		weights[strings.ReplaceAll(string(m), "-", "_")] = problem.train(s.trainer, m)
	}
	return claim.Fields{"nrc_neighbour_lists": neighbours, "final_W": weights}
}

type eceInput struct {
	Confidence []float64
	Correct    []int
	Bins       int
}

func eceValues(_ *claim.T, in eceInput) claim.Fields {
	var correct []bool
	for _, c := range in.Correct {
		correct = append(correct, c == 1)
	}
	return claim.Fields{"ece": binnedECE(in.Confidence, correct, in.Bins)}
}

type tailInput struct {
	P      []float64
	Repeat int
	Q      float64
}

func tailValues(_ *claim.T, in tailInput) claim.Fields {
	chances, p := slices.Repeat(in.P, in.Repeat), stat.Mean(in.P, nil)
	bounds := selftrain.Chernoff(len(chances), p, in.Q)
	return claim.Fields{
		"mean_p": p, "exact_tail": oracle.Tail(chances, int(in.Q*float64(len(chances)))),
		"kl_bound": bounds.KL, "chernoff_bound": bounds.Lemma, "xi": selftrain.Xi(p),
	}
}

func copiesValues(_ *claim.T, in struct{ P float64 }) claim.Fields {
	values := claim.Fields{"vote_error": copiesError(25, in.P)}
	for votes := 100; votes >= 1; votes-- {
		bound := selftrain.EnsembleBound(votes, in.P)
		values[fmt.Sprintf("bound_at_Q_%d", votes)] = bound
		if bound < copiesError(votes, in.P) {
			values["first_Q_with_bound_below_error"] = votes
		}
	}
	return values
}

type noiseInput struct {
	A, G  [][]float64
	Batch int `json:"batch_size"`
	C     float64
}

func (s subject) noiseValues(_ *claim.T, in noiseInput) claim.Fields {
	noise := s.noise(in.A, in.G, in.Batch, in.C)
	best, ratio := noise.Best()
	return claim.Fields{
		"N_0": noise.At(0), "lambda_star": best,
		"ratio_at_lambda_star": ratio, "ratio_at_lambda_0_3": noise.At(0.3) / noise.At(0),
	}
}
