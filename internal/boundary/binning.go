package boundary

import (
	"math"
	"math/big"
	"slices"
	"sort"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Row is one input. Its score and uncertainty are finite.
type Row struct {
	Score, Uncertainty float64
	Positive           bool
}

// Total returns the tally of all the rows.
func Total(rows []Row) Tally { return AtLeast(rows, math.Inf(-1)) }

// Scheme is a way to cut rows into cells.
type Scheme string

// The schemes.
const (
	UncScore Scheme = "unc-score" // quantiles of uncertainty, then of the score within each level
	ScoreUnc Scheme = "score-unc" // quantiles of the score, then of uncertainty within each bin
	EquiSpan Scheme = "equi-span" // equal widths on each axis
)

// Schemes returns every scheme.
func Schemes() []Scheme { return []Scheme{UncScore, ScoreUnc, EquiSpan} }

// Edges cut an axis, in ascending order. Edges at +∞ are left out.
type Edges []float64

// Bin returns the number of edges at or below v.
func (e Edges) Bin(v float64) int {
	return sort.Search(len(e), func(i int) bool { return e[i] > v })
}

// Lower returns where a bin starts: −∞ for the first, and +∞ past the last.
func (e Edges) Lower(bin int) float64 {
	switch {
	case bin == 0:
		return math.Inf(-1)
	case bin > len(e):
		return math.Inf(1)
	}
	return e[bin-1]
}

// QuantileEdges sorts m values in place, and returns those at positions
// ⌈jm/bins⌉ for 0 < j < bins. So equal values share a bin.
func QuantileEdges(values []float64, bins int) Edges {
	slices.Sort(values)
	edges := Edges{}
	for j := 1; j < bins; j++ {
		if at := (int64(j)*int64(len(values)) + int64(bins) - 1) / int64(bins); at < int64(len(values)) {
			edges = append(edges, values[at])
		}
	}
	return edges
}

// spanEdges returns the floats nearest to lo + j(hi − lo)/bins, for 0 < j < bins.
// The sum is exact, and lo and hi count as the decimals that they print as, so
// that a value written as an edge, such as 0.7 between 0.1 and 0.9, is on it.
func spanEdges(values []float64, bins int) Edges {
	least := slices.Min(values)
	at, hi := numeric.Decimal(least), numeric.Decimal(slices.Max(values))
	step := new(big.Rat).Sub(hi, at)
	step.Quo(step, big.NewRat(int64(bins), 1))
	edges := Edges{}
	for j := 1; j < bins && step.Sign() > 0; j++ {
		edge, _ := at.Add(at, step).Float64()
		edges = append(edges, max(edge, math.Nextafter(least, math.Inf(1)))) // The least value stays in the first bin.
	}
	return edges
}

// Binning places any row in a cell. An axis that is cut second has one list of
// edges for each part of the first; any other axis has a single list.
type Binning struct {
	Scheme             Scheme
	Levels, Bins       int
	Uncertainty, Score []Edges
}

// NewBinning cuts at least one row into levels of uncertainty and bins of score.
func NewBinning(rows []Row, scheme Scheme, levels, bins int) Binning {
	b := Binning{Scheme: scheme, Levels: levels, Bins: bins}
	scores, uncertainties := make([]float64, len(rows)), make([]float64, len(rows))
	for i, row := range rows {
		scores[i], uncertainties[i] = row.Score, row.Uncertainty
	}
	switch scheme {
	case UncScore:
		b.Uncertainty, b.Score = nestedQuantiles(uncertainties, scores, levels, bins)
	case ScoreUnc:
		b.Score, b.Uncertainty = nestedQuantiles(scores, uncertainties, bins, levels)
	case EquiSpan:
		b.Uncertainty, b.Score = []Edges{spanEdges(uncertainties, levels)}, []Edges{spanEdges(scores, bins)}
	}
	return b
}

// nestedQuantiles cuts the first axis, and then the second within each part of the first.
func nestedQuantiles(first, second []float64, firstParts, secondParts int) (outer, inner []Edges) {
	edges := QuantileEdges(slices.Clone(first), firstParts)
	parts := make([][]float64, firstParts)
	for row, v := range first {
		i := edges.Bin(v)
		parts[i] = append(parts[i], second[row])
	}
	for _, part := range parts {
		inner = append(inner, QuantileEdges(part, secondParts))
	}
	return []Edges{edges}, inner
}

// ScoreEdges returns the edges of the score within one level.
func (b Binning) ScoreEdges(level int) Edges {
	if b.Scheme == UncScore {
		return b.Score[level]
	}
	return b.Score[0]
}

// UncertaintyEdges returns the edges of uncertainty within one score bin.
func (b Binning) UncertaintyEdges(bin int) Edges {
	if b.Scheme == ScoreUnc {
		return b.Uncertainty[bin]
	}
	return b.Uncertainty[0]
}

// Cell returns the level and the score bin of a row.
func (b Binning) Cell(r Row) (level, bin int) {
	if b.Scheme == ScoreUnc {
		bin = b.Score[0].Bin(r.Score)
		return b.Uncertainty[bin].Bin(r.Uncertainty), bin
	}
	level = b.Uncertainty[0].Bin(r.Uncertainty)
	return level, b.ScoreEdges(level).Bin(r.Score)
}

// Grid tallies rows by cell.
func (b Binning) Grid(rows []Row) Grid {
	g := make(Grid, b.Levels)
	for i := range g {
		g[i] = make([]Tally, b.Bins)
	}
	for _, row := range rows {
		level, bin := b.Cell(row)
		g[level][bin].add(row.Positive)
	}
	return g
}
