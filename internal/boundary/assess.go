package boundary

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
)

// Study is a set of rows, and a way to try a fit on rows that it has not seen.
type Study struct {
	Rows []Row
	// Test, if it has rows, receives the model of all of Rows.
	Test []Row
	// Holdout is otherwise the share of Rows that is kept from a second fit, from 0 to below 1.
	Holdout float64
	Seed    uint64
}

// Assessment is a fit on all the rows, and how its methods do on unseen ones.
type Assessment struct {
	Fitted
	// HeldOut is empty if no rows were held out. It lacks a method that the second fit left out.
	HeldOut Evaluation
}

// Assess fits all the rows, and scores each method on unseen ones. It sorts
// study.Rows, so that their order cannot change which are held out.
func Assess(ctx context.Context, study Study, s Settings) (Assessment, error) {
	slices.SortFunc(study.Rows, compareRows)
	fitted, err := Fit(ctx, study.Rows, s)
	if err != nil {
		return Assessment{}, err
	}
	a := Assessment{Fitted: fitted}
	if len(study.Test) > 0 {
		a.HeldOut = fitted.Evaluate(study.Test)
		return a, nil
	}
	size := trainingSize(len(study.Rows), study.Holdout, fitted.Grid)
	if size == len(study.Rows) || len(fitted.Rules) == 0 {
		return a, nil
	}
	s.Methods = fitted.Methods()
	train, test := split(study.Rows, size, study.Seed)
	second, err := Fit(ctx, train, s)
	if err != nil {
		return Assessment{}, err
	}
	a.HeldOut = second.Evaluate(test)
	return a, nil
}

func compareRows(a, b Row) int {
	if a.Score != b.Score {
		return cmp.Compare(a.Score, b.Score)
	}
	byLabel := cmp.Compare(numeric.Indicator(a.Positive), numeric.Indicator(b.Positive))
	return cmp.Or(cmp.Compare(a.Uncertainty, b.Uncertainty), byLabel)
}

// trainingSize returns the rows of the second fit. Where the cells are equal, it
// is a multiple of their number, so that they can be equal again.
func trainingSize(rows int, holdout float64, g Grid) int {
	if holdout == 0 || rows == 1 {
		return rows
	}
	unit := 1
	if cells := len(g) * len(g[0]); g.Equal() && rows > cells {
		unit = cells
	}
	units := int(math.Round((1 - holdout) * float64(rows/unit)))
	return unit * min(max(units, 1), rows/unit-1)
}

// split draws a uniform subset of this size, and keeps the order on both sides.
func split(rows []Row, size int, seed uint64) (train, test []Row) {
	random := rand.New(rng.New(seed, rng.Key("boundary holdout")))
	train, test = make([]Row, 0, size), make([]Row, 0, len(rows)-size)
	for i, row := range rows {
		if random.IntN(len(rows)-i) < size-len(train) {
			train = append(train, row)
		} else {
			test = append(test, row)
		}
	}
	return train, test
}

// Sweep repeats [Assess] at about eight numbers of bins, which rise from 1 to
// those of the settings. The last of them is whole, which the caller has already computed.
func Sweep(ctx context.Context, study Study, s Settings, whole Assessment) ([]Assessment, error) {
	const points = 7
	var sweep []Assessment
	most, last := s.Bins, 0
	for i := range points {
		s.Bins = roundBins(math.Pow(float64(most), float64(i)/points), most)
		if s.Bins <= last || s.Bins == most {
			continue
		}
		a, err := Assess(ctx, study, s)
		if err != nil {
			return nil, err
		}
		sweep, last = append(sweep, a), s.Bins
	}
	return append(sweep, whole), nil
}

// roundBins prefers a nearby divisor of the full number, which keeps equal cells equal.
func roundBins(target float64, full int) int {
	const near = 1.3
	for bins := int(math.Ceil(target / near)); float64(bins) <= target*near; bins++ {
		if full%bins == 0 {
			return bins
		}
	}
	return int(math.Round(target))
}
