package boundary

import (
	"context"
	"math/big"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/boundary/oracle"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/sides"
)

func referenceClaim() verify.Claim {
	exact := boundary.Population.Positivity
	return sides.Claim(verify.Claim{
		ID: "boundary/reference", Source: reconstructed,
		Statement: "Positivity, entropy, the binnings and every search match an independent implementation.",
		Sides:     [2]string{"this implementation", "stored outside values"},
	}, againstStored, subject{exact, general}, map[string]subject{
		"the rescaled approximation is taken as exact": {boundary.Population.RescaledPositivity, general},
		"cells are ranked by rate":                     {exact, isotonic},
	})
}

// subject holds the parts that the planted faults replace.
type subject struct {
	positivity positivity
	optimum    search
}

func againstStored(ctx context.Context, _ verify.Env, s subject) ([]verify.Check, error) {
	return sides.Stored(ctx, 19, map[string]sides.Solver{
		"expected_positivity":   sides.Decoding(s.positivityValues),
		"positivity_from_score": sides.Decoding(scoreValues),
		"beta_entropy":          sides.Decoding(entropyValues),
		"quantile_bins":         sides.Decoding(edgeValues),
		"binning":               sides.Decoding(binningValues),
		"isotonic":              sides.Decoding(isotonicValues),
		"boundary":              sides.Decoding(s.searchValues),
	})
}

type positivityInput struct {
	oracle.Population
	K, N, Score, M1, M0 float64
}

func (s subject) positivityValues(_ context.Context, in positivityInput) (sides.Values, error) {
	p := populationOf(in.Population)
	return sides.Values{
		"exact":                  s.positivity(p, in.K, in.N),
		"rescaled_approximation": p.RescaledPositivity(in.K, in.N),
	}, nil
}

func scoreValues(_ context.Context, in positivityInput) (sides.Values, error) {
	p := populationOf(in.Population)
	network := boundary.Network{Prior: boundary.Prior{Positive: in.M1, Negative: in.M0}}
	train := network.TrainPositivity(in.Score, in.N)
	return sides.Values{
		"gamma":                network.Gamma(in.N),
		"train_positivity":     train,
		"expected_positivity":  p.Positivity(train*in.N, in.N),
		"score_minus_expected": network.Bias(in.Score, in.N, p.Prior),
	}, nil
}

func entropyValues(_ context.Context, in struct{ A, B float64 }) (sides.Values, error) {
	return sides.Values{"entropy": boundary.Prior{Positive: in.A, Negative: in.B}.Entropy()}, nil
}

type edgesInput struct {
	Values []float64
	Bins   int
}

func edgeValues(_ context.Context, in edgesInput) (sides.Values, error) {
	edges := boundary.QuantileEdges(slices.Clone(in.Values), in.Bins)
	var bins []int
	for _, v := range in.Values {
		bins = append(bins, edges.Bin(v))
	}
	return sides.Values{"edges": edges, "bin_index": bins}, nil
}

type binningInput struct {
	oracle.Data
	K, L  int
	Sigma oracle.Sigma
}

func binningValues(_ context.Context, in binningInput) (sides.Values, error) {
	rows := rowsOf(in.Data)
	threshold := boundary.SingleThreshold(rows, boundOf(in.Sigma))
	selected := in.AtLeast(threshold)
	values := sides.Values{"st": sides.Values{"threshold": threshold, "tp": selected.TP, "count": selected.Count}}
	for _, scheme := range boundary.Schemes() {
		p := oracle.Problem{P: make([][]int, in.K), N: make([][]int, in.K)}
		for i, level := range boundary.NewBinning(rows, scheme, in.K, in.L).Grid(rows) {
			for _, cell := range level {
				p.P[i], p.N[i] = append(p.P[i], cell.TP), append(p.N[i], cell.Count)
			}
		}
		values[strings.ReplaceAll(string(scheme), "-", "_")] = p
	}
	return values, nil
}

func isotonicValues(_ context.Context, in struct{ P, N []int }) (sides.Values, error) {
	fractions := make([][2]*big.Int, len(in.P))
	for _, block := range boundary.PoolViolators(gridOf([][]int{in.P}, [][]int{in.N})[0]) {
		rate := big.NewRat(int64(block.TP), int64(block.Count))
		for j := block.First; j < len(fractions); j++ {
			fractions[j] = [2]*big.Int{rate.Num(), rate.Denom()}
		}
	}
	return sides.Values{"fitted_fractions": fractions}, nil
}

// searchValues has only brute force for the monotone optimum of unequal cells.
func (s subject) searchValues(ctx context.Context, p oracle.Problem) (_ sides.Values, err error) {
	values := sides.Values{"optimum by brute force": p.Optimum(), "monotone by brute force": p.BestMonotone()}
	searches := map[string]search{"optimum": s.optimum, "gmt": greedy, "mist": isotonic}
	if gridOf(p.P, p.N).Equal() {
		searches["optimum by EW-DPMT"], searches["monotone"] = equalWeight, monotone
	}
	for name, search := range searches {
		if values[name], err = search.on(ctx, p); err != nil {
			return nil, err
		}
	}
	return values, nil
}
