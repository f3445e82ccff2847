package selftrain

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/internal/selftrain"
	oracle "github.com/margincheck/margincheck/internal/selftrain/oracle"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// referenceCases is how many cases of the file are about self-training. The rest are about boundaries.
const referenceCases = 11

func referenceClaims() []verify.Claim {
	return []verify.Claim{{
		ID: "selftrain/reference", Source: reconstructed,
		Statement: "The votes, nine methods' weights, calibration, tails and noise match an independent implementation.",
		Sides:     [2]string{"this implementation", "stored outside values"},
		Test:      subject{selftrain.NewTrainer, selftrain.NewNoise}.test,
		Faults: []verify.Fault{
			{Name: "λ is off by 2%", Test: subject{altered(func(s *selftrain.Settings) { s.Lambda *= 1.02 }), selftrain.NewNoise}.test},
			{Name: "the size of the batch is ignored", Test: subject{selftrain.NewTrainer, batchOfOne}.test},
		},
	}}
}

// subject holds the parts that the planted faults replace.
type subject struct {
	trainer newTrainer
	noise   newNoise
}

// values holds numbers by their names in the file, with arrays flattened.
type values map[string][]float64

func (s subject) test(ctx context.Context, _ verify.Env) (checks []verify.Check, _ error) {
	stored, err := reference.Cases()
	if err != nil {
		return nil, err
	}
	byKind := map[string]func(context.Context, json.RawMessage) (values, error){
		"ancon_memory": memoryValues, "self_training": s.trainingValues, "ece": eceValues,
		"poisson_binomial_tail": tailValues, "identical_votes": copiesValues, "variance_ratio": s.noiseValues,
	}
	cases := slices.DeleteFunc(stored, func(c reference.Case) bool { return byKind[c.Kind] == nil })
	for _, c := range cases {
		got, err := byKind[c.Kind](ctx, c.Input)
		want := values{}
		if err := errors.Join(err, want.read("", c.Expected)); err != nil {
			return nil, fmt.Errorf("case %s: %w", c.ID, err)
		}
		checks = append(checks, check.Prefixed(c.ID, want.compare(got))...)
	}
	return append(checks, check.Close("cases compared", float64(len(cases)), referenceCases, 0, "a count")), nil
}

// read flattens JSON. A number goes under the name of the innermost field that holds it.
func (v values) read(name string, raw json.RawMessage) (err error) {
	var fields map[string]json.RawMessage
	var items []json.RawMessage
	var number float64
	switch {
	case json.Unmarshal(raw, &fields) == nil:
		for name, field := range fields {
			err = errors.Join(err, v.read(name, field))
		}
	case json.Unmarshal(raw, &items) == nil:
		for _, item := range items {
			err = errors.Join(err, v.read(name, item))
		}
	default:
		err = json.Unmarshal(raw, &number)
		v[name] = append(v[name], number)
	}
	return err
}

// compare checks every stored value, so one that we do not compute fails.
func (v values) compare(got values) (checks []verify.Check) {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		if len(got[name]) != len(v[name]) {
			checks = append(checks, check.Close("length of "+name, float64(len(got[name])), float64(len(v[name])), 0, "a count"))
			continue
		}
		for i, want := range v[name] {
			checks = append(checks, check.Close(fmt.Sprintf("%s[%d]", name, i), got[name][i], want, 1e-11*math.Abs(want), "the stored values' accuracy"))
		}
	}
	return checks
}

func memoryValues(_ context.Context, raw json.RawMessage) (values, error) {
	var in struct {
		Beta, Lambda float64
		Batches      []struct {
			Points []int
			Probs  [][]float64
		}
	}
	if err := json.Unmarshal(raw, &in); err != nil {
		return nil, err
	}
	points, classes := 0, len(in.Batches[0].Probs[0])
	for _, batch := range in.Batches {
		points = max(points, slices.Max(batch.Points)+1)
	}
	got, anchor := values{}, selftrain.NewAnchor(selftrain.AnCon, selftrain.Settings{Lambda: in.Lambda, Beta: in.Beta}, points, classes)
	for _, batch := range in.Batches {
		var labels []int
		for _, p := range batch.Probs {
			labels = append(labels, floats.MaxIdx(p))
		}
		targets := selftrain.Zeros(len(labels), classes)
		anchor.Targets(targets, batch.Probs, labels, batch.Points)
		got["thresholds"], got["targets"] = append(got["thresholds"], anchor.Delta), append(got["targets"], slices.Concat(targets...)...)
	}
	got["votes"] = slices.Concat(anchor.Votes...)
	return got, nil
}

func (s subject) trainingValues(ctx context.Context, raw json.RawMessage) (values, error) {
	var in struct {
		X, W0              [][]float64
		Batches            [][]int
		Step, Beta, Lambda float64
		Decay              float64 `json:"weight_decay"`
		GCEPower           float64 `json:"gce_q"`
		ELRWeight          float64 `json:"elr_weight"`
		Neighbours         int     `json:"nrc_neighbours"`
	}
	if err := json.Unmarshal(raw, &in); err != nil {
		return nil, err
	}
	neighbours, err := selftrain.Nearest(ctx, in.X, in.Neighbours)
	if err != nil {
		return nil, err
	}
	t := toy{points: in.X, source: in.W0, batches: in.Batches, Settings: selftrain.Settings{
		Descent: selftrain.Descent{Step: in.Step, Decay: in.Decay},
		Lambda:  in.Lambda, Beta: in.Beta, GCEPower: in.GCEPower, ELRWeight: in.ELRWeight, Neighbours: neighbours,
	}}
	got := values{}
	for _, j := range slices.Concat(neighbours...) {
		got["nrc_neighbour_lists"] = append(got["nrc_neighbour_lists"], float64(j))
	}
	for _, m := range selftrain.Methods() {
		got[strings.ReplaceAll(string(m), "-", "_")] = t.train(s.trainer, m)
	}
	return got, nil
}

func eceValues(_ context.Context, raw json.RawMessage) (values, error) {
	var in struct {
		Confidence []float64
		Correct    []int
		Bins       int
	}
	if err := json.Unmarshal(raw, &in); err != nil {
		return nil, err
	}
	var correct []bool
	for _, c := range in.Correct {
		correct = append(correct, c == 1)
	}
	return values{"ece": {binnedECE(in.Confidence, correct, in.Bins)}}, nil
}

func tailValues(_ context.Context, raw json.RawMessage) (values, error) {
	var in struct {
		P      []float64
		Repeat int
		Q      float64
	}
	if err := json.Unmarshal(raw, &in); err != nil {
		return nil, err
	}
	chances, p := slices.Repeat(in.P, in.Repeat), stat.Mean(in.P, nil)
	bounds, err := selftrain.Chernoff(len(chances), p, in.Q)
	return values{
		"mean_p": {p}, "exact_tail": {oracle.Tail(chances, int(in.Q*float64(len(chances))))},
		"kl_bound": {bounds.KL}, "chernoff_bound": {bounds.Lemma}, "xi": {selftrain.Xi(p)},
	}, err
}

func copiesValues(_ context.Context, raw json.RawMessage) (values, error) {
	var in struct{ P float64 }
	if err := json.Unmarshal(raw, &in); err != nil {
		return nil, err
	}
	got := values{"vote_error": {copiesError(25, in.P)}}
	for votes := 100; votes >= 1; votes-- {
		bound, err := selftrain.EnsembleBound(votes, in.P)
		if err != nil {
			return nil, err
		}
		got[fmt.Sprintf("bound_at_Q_%d", votes)] = []float64{bound}
		if bound < copiesError(votes, in.P) {
			got["first_Q_with_bound_below_error"] = []float64{float64(votes)}
		}
	}
	return got, nil
}

func (s subject) noiseValues(_ context.Context, raw json.RawMessage) (values, error) {
	var in struct {
		A, G  [][]float64
		Batch int `json:"batch_size"`
		C     float64
	}
	if err := json.Unmarshal(raw, &in); err != nil {
		return nil, err
	}
	noise := s.noise(in.A, in.G, in.Batch, in.C)
	best, ratio := noise.Best()
	return values{
		"N_0": {noise.At(0)}, "lambda_star": {best},
		"ratio_at_lambda_star": {ratio}, "ratio_at_lambda_0_3": {noise.At(0.3) / noise.At(0)},
	}, nil
}
