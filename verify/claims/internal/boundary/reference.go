package boundary

import (
	"context"
	"encoding/json"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/boundary"
	oracle "github.com/margincheck/margincheck/internal/boundary/oracle"
	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// referenceCases is how many cases of the file are about boundaries. The rest are about self-training.
const referenceCases = 19

func referenceClaims() []verify.Claim {
	exact := boundary.Population.Positivity
	return []verify.Claim{{
		ID: "boundary/reference", Source: reconstructed,
		Statement: "Positivity, entropy, the binnings and every search match an independent implementation.",
		Sides:     [2]string{"this implementation", "stored outside values"},
		Test:      subject{exact, general}.test,
		Faults: []verify.Fault{
			{Name: "the rescaled approximation is taken as exact", Test: subject{boundary.Population.RescaledPositivity, general}.test},
			{Name: "cells are ranked by rate", Test: subject{exact, isotonic}.test},
		},
	}}
}

// subject holds the parts that the planted faults replace.
type subject struct {
	positivity positivity
	optimum    search
}

type comparison func(context.Context, reference.Case) ([]verify.Check, error)

// decoded gives a comparison its case in the types that it asks for.
func decoded[In, Want any](compare func(context.Context, In, Want) ([]verify.Check, error)) comparison {
	return func(ctx context.Context, c reference.Case) ([]verify.Check, error) {
		var in In
		var want Want
		if err := json.Unmarshal(c.Input, &in); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(c.Expected, &want); err != nil {
			return nil, err
		}
		return compare(ctx, in, want)
	}
}

func (s subject) test(ctx context.Context, _ verify.Env) (checks []verify.Check, _ error) {
	stored, err := reference.Cases()
	if err != nil {
		return nil, err
	}
	byKind := map[string]comparison{
		"expected_positivity": decoded(s.comparePositivity), "positivity_from_score": decoded(compareScore),
		"beta_entropy": decoded(compareEntropy), "quantile_bins": decoded(compareEdges), "binning": decoded(compareBinning),
		"isotonic": decoded(compareIsotonic), "boundary": decoded(s.compareSearches),
	}
	compared := 0
	for _, c := range stored {
		if compare, ok := byKind[c.Kind]; ok {
			found, err := compare(ctx, c)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.ID, err)
			}
			checks, compared = append(checks, check.Prefixed(c.ID, found)...), compared+1
		}
	}
	return append(checks, exactly("cases compared", compared, referenceCases)), nil
}

func nearReference(name string, got, want float64) verify.Check {
	return check.Close(name, got, want, 1e-11*math.Abs(want), "the reference's stated accuracy, 1e-11 relative")
}

func sameOutcome(name string, got, want oracle.Outcome) []verify.Check {
	return []verify.Check{exactly(name+" positives", got.TP, want.TP), exactly(name+" rows", got.Count, want.Count)}
}

type numbers = map[string]float64

func (s subject) comparePositivity(_ context.Context, in, want numbers) ([]verify.Check, error) {
	p := populationOf(oracle.Population{B1: in["b1"], B0: in["b0"], Tau: in["tau"]})
	return []verify.Check{
		nearReference("exact", s.positivity(p, in["k"], in["n"]), want["exact"]),
		nearReference("rescaled", p.RescaledPositivity(in["k"], in["n"]), want["rescaled_approximation"]),
	}, nil
}

func compareScore(_ context.Context, in, want numbers) ([]verify.Check, error) {
	p := populationOf(oracle.Population{B1: in["b1"], B0: in["b0"], Tau: in["tau"]})
	network, score, n := boundary.Network{Prior: boundary.Prior{Positive: in["m1"], Negative: in["m0"]}}, in["score"], in["n"]
	train := network.TrainPositivity(score, n)
	return []verify.Check{
		nearReference("γ", network.Gamma(n), want["gamma"]),
		nearReference("train positivity", train, want["train_positivity"]),
		nearReference("expected positivity", p.Positivity(train*n, n), want["expected_positivity"]),
		nearReference("bias", network.Bias(score, n, p.Prior), want["score_minus_expected"]),
	}, nil
}

func compareEntropy(_ context.Context, in, want numbers) ([]verify.Check, error) {
	return []verify.Check{nearReference("entropy", boundary.Prior{Positive: in["a"], Negative: in["b"]}.Entropy(), want["entropy"])}, nil
}

type (
	edgesInput struct {
		Values []float64
		Bins   int
	}
	edgesExpected struct {
		Edges []float64
		Bin   []int `json:"bin_index"`
	}
)

func compareEdges(_ context.Context, in edgesInput, want edgesExpected) ([]verify.Check, error) {
	edges := boundary.QuantileEdges(append([]float64{}, in.Values...), in.Bins)
	checks := []verify.Check{exactly("edges", len(edges), len(want.Edges))}
	for j, edge := range want.Edges {
		checks = append(checks, nearReference(fmt.Sprint("edge ", j+1), edges.Lower(j+1), edge))
	}
	for i, v := range in.Values {
		checks = append(checks, exactly(fmt.Sprint("bin of value ", i+1), edges.Bin(v), want.Bin[i]))
	}
	return checks, nil
}

type (
	binningInput struct {
		oracle.Data
		K, L  int
		Sigma oracle.Sigma
	}
	binningExpected struct {
		UncScore oracle.Problem `json:"unc_score"`
		ScoreUnc oracle.Problem `json:"score_unc"`
		EquiSpan oracle.Problem `json:"equi_span"`
		ST       struct {
			oracle.Outcome
			Threshold float64
		}
	}
)

func compareBinning(_ context.Context, in binningInput, want binningExpected) ([]verify.Check, error) {
	rows := rowsOf(in.Data)
	threshold := boundary.SingleThreshold(rows, boundOf(in.Sigma))
	checks := append(sameOutcome("ST", in.AtLeast(threshold), want.ST.Outcome), nearReference("threshold", threshold, want.ST.Threshold))
	grids := map[boundary.Scheme]oracle.Problem{boundary.UncScore: want.UncScore, boundary.ScoreUnc: want.ScoreUnc, boundary.EquiSpan: want.EquiSpan}
	for _, scheme := range boundary.Schemes() {
		for i, level := range boundary.NewBinning(rows, scheme, in.K, in.L).Grid(rows) {
			for j, cell := range level {
				stored := oracle.Outcome{TP: grids[scheme].P[i][j], Count: grids[scheme].N[i][j]}
				checks = append(checks, sameOutcome(fmt.Sprintf("%s cell (%d, %d)", scheme, i, j), oracle.Outcome(cell), stored)...)
			}
		}
	}
	return checks, nil
}

type isotonicExpected struct {
	Fractions [][2]int `json:"fitted_fractions"`
}

func compareIsotonic(_ context.Context, in struct{ P, N []int }, want isotonicExpected) (checks []verify.Check, _ error) {
	fitted := make([]boundary.Tally, len(in.P))
	for _, block := range boundary.PoolViolators(gridOf([][]int{in.P}, [][]int{in.N})[0]) {
		for j := block.First; j < len(fitted); j++ {
			fitted[j] = block.Tally
		}
	}
	for j, rate := range fitted {
		stored := float64(want.Fractions[j][0]) / float64(want.Fractions[j][1])
		checks = append(checks, check.Close(fmt.Sprint("rate of bin ", j), rate.Precision(), stored, 0, "equal fractions round alike"))
	}
	return checks, nil
}

// compareSearches has only the brute force to offer for the monotone optimum of unequal cells.
func (s subject) compareSearches(ctx context.Context, p oracle.Problem, want map[string]oracle.Outcome) ([]verify.Check, error) {
	type entry struct {
		name, key string
		search    search
	}
	entries := []entry{{"general DP", "optimum", s.optimum}, {"GMT", "gmt", greedy}, {"MIST", "mist", isotonic}}
	if gridOf(p.P, p.N).Equal() {
		entries = append(entries, entry{"EW-DPMT", "optimum", equalWeight}, entry{"monotone DP", "monotone", monotone})
	}
	checks := append(sameOutcome("brute force", p.Optimum(), want["optimum"]), sameOutcome("monotone brute force", p.BestMonotone(), want["monotone"])...)
	for _, e := range entries {
		got, err := e.search.on(ctx, p)
		if err != nil {
			return nil, err
		}
		checks = append(checks, sameOutcome(e.name, got, want[e.key])...)
	}
	return checks, nil
}
