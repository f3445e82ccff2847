package boundary

import (
	"math/big"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/boundary/oracle"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func referenceClaim() verify.Claim {
	exact := boundary.Population.Positivity
	return claim.New(verify.Claim{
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

func againstStored(t *claim.T, s subject) {
	t.Stored(19, map[string]claim.Solver{
		"expected_positivity":   claim.Decoding(s.positivityValues),
		"positivity_from_score": claim.Decoding(scoreValues),
		"beta_entropy":          claim.Decoding(entropyValues),
		"quantile_bins":         claim.Decoding(edgeValues),
		"binning":               claim.Decoding(binningValues),
		"isotonic":              claim.Decoding(isotonicValues),
		"boundary":              claim.Decoding(s.searchValues),
	})
}

type positivityInput struct {
	oracle.Population
	K, N, Score, M1, M0 float64
}

func (s subject) positivityValues(_ *claim.T, in positivityInput) claim.Fields {
	p := populationOf(in.Population)
	return claim.Fields{
		"exact":                  s.positivity(p, in.K, in.N),
		"rescaled_approximation": p.RescaledPositivity(in.K, in.N),
	}
}

func scoreValues(_ *claim.T, in positivityInput) claim.Fields {
	p := populationOf(in.Population)
	network := boundary.Network{Prior: boundary.Prior{Positive: in.M1, Negative: in.M0}}
	train := network.TrainPositivity(in.Score, in.N)
	return claim.Fields{
		"gamma":                network.Gamma(in.N),
		"train_positivity":     train,
		"expected_positivity":  p.Positivity(train*in.N, in.N),
		"score_minus_expected": network.Bias(in.Score, in.N, p.Prior),
	}
}

func entropyValues(_ *claim.T, in struct{ A, B float64 }) claim.Fields {
	return claim.Fields{"entropy": boundary.Prior{Positive: in.A, Negative: in.B}.Entropy()}
}

type edgesInput struct {
	Values []float64
	Bins   int
}

func edgeValues(_ *claim.T, in edgesInput) claim.Fields {
	edges := boundary.QuantileEdges(slices.Clone(in.Values), in.Bins)
	var bins []int
	for _, v := range in.Values {
		bins = append(bins, edges.Bin(v))
	}
	return claim.Fields{"edges": edges, "bin_index": bins}
}

type binningInput struct {
	oracle.Data
	K, L  int
	Sigma oracle.Sigma
}

func binningValues(_ *claim.T, in binningInput) claim.Fields {
	rows := rowsOf(in.Data)
	threshold := boundary.SingleThreshold(rows, boundOf(in.Sigma))
	selected := in.AtLeast(threshold)
	values := claim.Fields{"st": claim.Fields{"threshold": threshold, "tp": selected.TP, "count": selected.Count}}
	for _, scheme := range boundary.Schemes() {
		p := oracle.Problem{P: make([][]int, in.K), N: make([][]int, in.K)}
		for i, level := range boundary.NewBinning(rows, scheme, in.K, in.L).Grid(rows) {
			for _, cell := range level {
				p.P[i], p.N[i] = append(p.P[i], cell.TP), append(p.N[i], cell.Count)
			}
		}
		values[strings.ReplaceAll(string(scheme), "-", "_")] = p
	}
	return values
}

func isotonicValues(_ *claim.T, in struct{ P, N []int }) claim.Fields {
	fractions := make([][2]*big.Int, len(in.P))
	for _, block := range boundary.PoolViolators(gridOf([][]int{in.P}, [][]int{in.N})[0]) {
		rate := big.NewRat(int64(block.TP), int64(block.Count))
		for j := block.First; j < len(fractions); j++ {
			fractions[j] = [2]*big.Int{rate.Num(), rate.Denom()}
		}
	}
	return claim.Fields{"fitted_fractions": fractions}
}

// searchValues has only brute force for the monotone optimum of unequal cells.
func (s subject) searchValues(t *claim.T, p oracle.Problem) claim.Fields {
	values := claim.Fields{"optimum by brute force": p.Optimum(), "monotone by brute force": p.BestMonotone()}
	searches := map[string]search{"optimum": s.optimum, "gmt": greedy, "mist": isotonic}
	if gridOf(p.P, p.N).Equal() {
		searches["optimum by EW-DPMT"], searches["monotone"] = equalWeight, monotone
	}
	for name, search := range searches {
		values[name] = search.on(t.Ctx, p)
	}
	return values
}
