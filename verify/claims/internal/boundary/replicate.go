package boundary

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/boundary/oracle"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// The design of the experiment.
const (
	fittingRows, freshRows = 20_000, 100_000
	gridLevels, gridBins   = 5, 40
	mostEvidence           = 50
	tieNoise               = 1e-9
)

// experimentBounds are the two bounds on precision, 0.5 and 0.7.
var experimentBounds = [2]boundary.Bound{{Num: 1, Den: 2}, {Num: 7, Den: 10}}

// A column is one figure of a method, in per cent.
type column int

const (
	recallAtHalf column = iota
	heldOutAtHalf
	precisionAtHalf
	recallAtHigh
	heldOutAtHigh
)

var columnNames = []string{
	"recall at 0.5", "held-out recall at 0.5", "held-out precision at 0.5", "recall at 0.7", "held-out recall at 0.7",
}

// A replicate holds the columns of each method, whose name follows that of its binning.
type replicate map[string][]float64

// A generator draws the rows of the experiment.
type generator struct {
	population oracle.Population
	// outputs[n][k] is what k positives among n labels give.
	outputs [mostEvidence + 1][mostEvidence + 1]struct{ score, uncertainty, positivity float64 }
}

func newGenerator(tau float64) *generator {
	w := &generator{population: oracle.Population{B1: 1, B0: 3, Tau: tau}}
	for n := range w.outputs {
		for k := range n + 1 {
			posterior := boundary.Prior{Positive: 1, Negative: 1}.Posterior(float64(k), float64(n))
			out := &w.outputs[n][k]
			out.score, out.uncertainty = posterior.Mean(), posterior.Entropy()
			out.positivity = populationOf(w.population).Positivity(float64(k), float64(n))
		}
	}
	return w
}

// draw returns rows, and the same rows with the exact positivity as their score.
func (w *generator) draw(source *rng.Source, size int) (rows, exact []boundary.Row) {
	rows, exact = make([]boundary.Row, size), make([]boundary.Row, size)
	for i := range rows {
		n := int(math.Exp(math.Log(mostEvidence) * source.Float64()))
		in := w.population.Draw(source, n)
		out, noise := w.outputs[n][in.Positives], tieNoise*source.Float64()
		uncertainty := out.uncertainty + tieNoise*source.Float64()
		rows[i] = boundary.Row{Score: out.score + noise, Uncertainty: uncertainty, Positive: in.Label}
		exact[i] = boundary.Row{Score: out.positivity + noise, Positive: in.Label}
	}
	return rows, exact
}

// cutsEqually is false for the rare sample in which the noise, once rounded,
// leaves a tie on an edge. The monotone DP would have no result there.
func cutsEqually(rows []boundary.Row, scheme boundary.Scheme) bool {
	return boundary.NewBinning(rows, scheme, gridLevels, gridBins).Grid(rows).Equal()
}

func (w *generator) replicate(ctx context.Context, source *rng.Source) replicate {
	train, trainExact := w.draw(source, fittingRows)
	for redraws := 0; !cutsEqually(train, boundary.UncScore) || !cutsEqually(train, boundary.ScoreUnc); redraws++ {
		if redraws == 10 {
			claim.Require(errors.New("the quantile binnings keep giving unequal cells"))
		}
		train, trainExact = w.draw(source, fittingRows)
	}
	fresh, freshExact := w.draw(source, freshRows)
	r := replicate{}
	for _, bound := range experimentBounds {
		r.threshold("st", bound, train, fresh)
		r.threshold("exact positivity st", bound, trainExact, freshExact)
	}
	all := boundary.Total(fresh)
	for _, scheme := range boundary.Schemes() {
		var freshGrid boundary.Grid
		for _, bound := range experimentBounds {
			f := claim.Must(boundary.Fit(ctx, train, boundary.Settings{
				Bound: bound, Scheme: scheme, Levels: gridLevels, Bins: gridBins,
				Methods: []boundary.Method{boundary.GMT, boundary.MIST, boundary.Mono, boundary.DP},
			}))
			if freshGrid == nil { // The binning does not depend on the bound.
				freshGrid = f.Binning.Grid(fresh)
			}
			for _, rule := range f.Rules {
				r.record(fmt.Sprintf("%s %s", scheme, rule.Method),
					f.InSample.Selected[rule.Method], f.InSample.All, freshGrid.Selected(rule.Heights), all)
			}
		}
	}
	return r
}

func (r replicate) threshold(name string, bound boundary.Bound, train, fresh []boundary.Row) {
	t := boundary.SingleThreshold(train, bound)
	r.record(name, boundary.AtLeast(train, t), boundary.Total(train), boundary.AtLeast(fresh, t), boundary.Total(fresh))
}

// record appends the columns of the next bound.
func (r replicate) record(name string, inSample, train, heldOut, fresh boundary.Tally) {
	r[name] = append(r[name], 100*inSample.Recall(train), 100*heldOut.Recall(fresh), 100*heldOut.Precision())
}
