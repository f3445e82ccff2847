package boundary

import (
	"context"
	"errors"
	"math"

	"github.com/margincheck/margincheck/internal/boundary"
	oracle "github.com/margincheck/margincheck/internal/boundary/oracle"
	"github.com/margincheck/margincheck/internal/num/rng"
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

// onPositivity stands in for a scheme: the rows' scores are their exact expected positivity.
const onPositivity boundary.Scheme = "exact positivity"

// A contender is one row of the table. Single thresholds have no scheme of their own.
type contender struct {
	scheme boundary.Scheme
	method boundary.Method
}

func (c contender) String() string {
	if c.scheme == "" {
		return string(c.method)
	}
	return string(c.scheme) + " " + string(c.method)
}

// performance is in per cent.
type performance struct{ recall, freshRecall, freshPrecision float64 }

// replicate holds each contender's performance at each of the bounds.
type replicate map[contender][2]performance

// world draws the rows of the experiment.
type world struct {
	population oracle.Population
	// outputs[n][k] is what k positives among n labels give.
	outputs [mostEvidence + 1][mostEvidence + 1]struct{ score, uncertainty, positivity float64 }
}

func newWorld(tau float64) *world {
	w := &world{population: oracle.Population{B1: 1, B0: 3, Tau: tau}}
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
func (w *world) draw(source *rng.Source, size int) (rows, exact []boundary.Row) {
	rows, exact = make([]boundary.Row, size), make([]boundary.Row, size)
	for i := range rows {
		n := int(math.Exp(math.Log(mostEvidence) * source.Float64()))
		in := w.population.Draw(source, n)
		out, noise := w.outputs[n][in.Positives], tieNoise*source.Float64()
		rows[i] = boundary.Row{Score: out.score + noise, Uncertainty: out.uncertainty + tieNoise*source.Float64(), Positive: in.Label}
		exact[i] = boundary.Row{Score: out.positivity + noise, Positive: in.Label}
	}
	return rows, exact
}

// cutsEqually is false for the rare sample in which the noise, once rounded,
// leaves a tie on an edge. The monotone DP would have no result there.
func cutsEqually(rows []boundary.Row, scheme boundary.Scheme) bool {
	return boundary.NewBinning(rows, scheme, gridLevels, gridBins).Grid(rows).Equal()
}

func (w *world) replicate(ctx context.Context, source *rng.Source) (replicate, error) {
	train, trainExact := w.draw(source, fittingRows)
	for redraws := 0; !cutsEqually(train, boundary.UncScore) || !cutsEqually(train, boundary.ScoreUnc); redraws++ {
		if redraws == 10 {
			return nil, errors.New("the quantile binnings keep giving unequal cells")
		}
		train, trainExact = w.draw(source, fittingRows)
	}
	fresh, freshExact := w.draw(source, freshRows)
	r := replicate{}
	for i, bound := range experimentBounds {
		r.threshold(contender{"", boundary.ST}, i, bound, train, fresh)
		r.threshold(contender{onPositivity, boundary.ST}, i, bound, trainExact, freshExact)
	}
	all := boundary.Total(fresh)
	for _, scheme := range boundary.Schemes() {
		var freshGrid boundary.Grid
		for i, bound := range experimentBounds {
			f, err := boundary.Fit(ctx, train, boundary.Settings{
				Bound: bound, Scheme: scheme, Levels: gridLevels, Bins: gridBins,
				Methods: []boundary.Method{boundary.GMT, boundary.MIST, boundary.Mono, boundary.DP},
			})
			if err != nil {
				return nil, err
			}
			if freshGrid == nil { // The binning does not depend on the bound.
				freshGrid = f.Binning.Grid(fresh)
			}
			for _, rule := range f.Rules {
				r.record(contender{scheme, rule.Method}, i, f.InSample.Selected[rule.Method], f.InSample.All, freshGrid.Selected(rule.Heights), all)
			}
		}
	}
	return r, nil
}

func (r replicate) threshold(c contender, i int, bound boundary.Bound, train, fresh []boundary.Row) {
	t := boundary.SingleThreshold(train, bound)
	r.record(c, i, boundary.AtLeast(train, t), boundary.Total(train), boundary.AtLeast(fresh, t), boundary.Total(fresh))
}

func (r replicate) record(c contender, i int, inSample, train, heldOut, fresh boundary.Tally) {
	both := r[c]
	both[i] = performance{100 * inSample.Recall(train), 100 * heldOut.Recall(fresh), 100 * heldOut.Precision()}
	r[c] = both
}
