package stream

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/margincheck/margincheck/internal/fail"
)

// DefaultSteps is the preprocessing that suits the theory's scale. Rows of norm
// √d also keep Adatron's q from blowing up at η = 2.
const DefaultSteps = "standardise,unit"

// Prepare returns a copy of the data after these steps, which are separated by commas:
//
//	none         nothing
//	centre       drop the constant columns, and subtract each other column's mean
//	standardise  centre, and divide each column by its standard deviation
//	whiten[:K]   centre, and keep the K leading principal components (or all), at unit variance
//	bias         add a column of ones
//	unit         scale each row to norm √d; a zero row stays zero
//
// The statistics are those of all the rows. No step reads the labels.
func Prepare(data Data, steps string) (Data, error) {
	data.X = slices.Clone(data.X)
	return (&sheet{data, len(data.Positive)}).prepare(steps)
}

// Prepare is [Prepare] with the statistics of the streamed rows alone, applied to the test rows too.
func (s Split) Prepare(steps string) (Split, error) {
	if err := s.validateUpTo(math.MaxFloat64); err != nil {
		return Split{}, err
	}
	rows := len(s.Positive)
	joined := sheet{Data{s.Features, slices.Concat(s.X, s.Test.X), slices.Concat(s.Positive, s.Test.Positive)}, rows}
	all, err := joined.prepare(steps)
	if err != nil {
		return Split{}, err
	}
	end := rows * all.Features
	return Split{Data{all.Features, all.X[:end:end], s.Positive}, Data{all.Features, all.X[end:], s.Test.Positive}}, nil
}

// sheet is rows that are changed in place. A step is fitted to the first few, and applied to all.
type sheet struct {
	Data
	fitted int
}

func (d *sheet) fittedCells() []float64 { return d.X[:d.fitted*d.Features] }

func (d *sheet) prepare(steps string) (Data, error) {
	var parsed []step
	for name := range strings.SplitSeq(steps, ",") {
		s := parseStep(strings.ToLower(strings.TrimSpace(name)))
		if s == nil {
			return Data{}, fail.Param("preprocess", strconv.Quote(steps),
				"%q is not a step; list any of centre, standardise, whiten, whiten:K, bias and unit, or give none", name)
		}
		parsed = append(parsed, s)
	}
	if err := d.validateUpTo(math.MaxFloat64); err != nil {
		return Data{}, err
	}
	for _, s := range parsed {
		if err := s(d); err != nil {
			return Data{}, err
		}
	}
	return d.Data, d.validate()
}

type step func(*sheet) error

func parseStep(name string) step {
	switch name {
	case "none", "raw":
		return func(*sheet) error { return nil }
	case "centre", "center":
		return func(d *sheet) error { return d.centre(false) }
	case "standardise", "standardize":
		return func(d *sheet) error { return d.centre(true) }
	case "whiten":
		return func(d *sheet) error { return d.whiten(math.MaxInt) }
	case "bias":
		return (*sheet).addBias
	case "unit":
		return (*sheet).scaleRows
	}
	count, whitens := strings.CutPrefix(name, "whiten:")
	if components, err := strconv.Atoi(count); whitens && err == nil && components > 0 {
		return func(d *sheet) error { return d.whiten(components) }
	}
	return nil
}

// column holds the statistics of one feature, in units of its largest size so
// that no sum overflows.
type column struct {
	largest, mean, variance float64
	drift                   float64 // the mean deviation: what rounding left out of the mean
	varies                  bool
}

// isMean reports whether x differs from the mean by no more than the rounding of the data.
func (c column) isMean(x float64) bool {
	const rounding = 0x1p-50
	return !c.varies || math.Abs(x/c.largest-c.mean-c.drift) <= min(rounding, 1e-3*math.Sqrt(c.variance))
}

func (d *sheet) columns() []column {
	columns, rows := make([]column, d.Features), float64(d.fitted)
	each := func(visit func(c *column, x, first float64)) {
		for row := range slices.Chunk(d.fittedCells(), d.Features) {
			for j, x := range row {
				visit(&columns[j], x, d.X[j])
			}
		}
	}
	each(func(c *column, x, first float64) {
		c.largest, c.varies = max(c.largest, math.Abs(x)), c.varies || x != first
	})
	each(func(c *column, x, _ float64) { c.mean += x / c.largest / rows })
	each(func(c *column, x, _ float64) {
		deviation := x/c.largest - c.mean
		c.variance += deviation * deviation / rows
		c.drift += deviation / rows
	})
	return columns
}

func (d *sheet) centre(standardise bool) error {
	columns := d.columns()
	kept := d.X[:0] // Writing never overtakes reading.
	for row := range slices.Chunk(d.X, d.Features) {
		// The mean itself must become zero, or unit would blow its rounding up to a full row.
		atMean := slices.EqualFunc(columns, row, column.isMean)
		for j, c := range columns {
			switch deviation := row[j]/c.largest - c.mean; {
			case !c.varies:
			case atMean:
				kept = append(kept, 0)
			case standardise:
				kept = append(kept, deviation/math.Sqrt(c.variance))
			default:
				kept = append(kept, deviation*c.largest)
			}
		}
	}
	if len(kept) == 0 {
		return fail.Invalid("every feature is constant, so there is nothing to learn from")
	}
	d.X, d.Features = kept, len(kept)/len(d.Positive)
	return nil
}

func (d *sheet) scaleRows() error {
	for row := range slices.Chunk(d.X, d.Features) {
		setLength(row, math.Sqrt(float64(d.Features)))
	}
	return nil
}

func (d *sheet) addBias() error {
	wider := make([]float64, 0, len(d.X)+len(d.Positive))
	for row := range slices.Chunk(d.X, d.Features) {
		wider = append(append(wider, row...), 1)
	}
	d.X, d.Features = wider, d.Features+1
	return nil
}

// whiten leaves out the components whose variance is lost in rounding.
func (d *sheet) whiten(components int) error {
	const (
		maxFeatures = 2500 // The eigenvectors take d³ operations.
		negligible  = 1e-12
	)
	if d.Features > maxFeatures {
		return fail.Param("preprocess", "whiten", "takes at most %d features, and the data have %d", maxFeatures, d.Features)
	}
	if err := d.centre(false); err != nil {
		return err
	}
	largest := floats.Norm(d.fittedCells(), math.Inf(1))
	for i := range d.X { // To order 1, so that no square overflows or vanishes.
		d.X[i] /= largest
	}
	rows := len(d.Positive)
	x := mat.NewDense(rows, d.Features, d.X)
	var scatter mat.SymDense
	scatter.SymOuterK(1, x.Slice(0, d.fitted, 0, d.Features).T())
	var eigen mat.EigenSym
	if floats.HasNaN(d.X) || !eigen.Factorize(&scatter, true) {
		return fail.Param("preprocess", "whiten", "found no principal components; put standardise before it")
	}
	values, vectors := eigen.RawValues(), eigen.RawQ() // in ascending order
	kept := 0
	for kept < min(components, d.Features) && values[d.Features-1-kept] > negligible*values[d.Features-1] {
		kept++
	}
	basis := mat.NewDense(d.Features, kept, nil)
	basis.Apply(func(i, k int, _ float64) float64 {
		return vectors.At(i, d.Features-1-k) * math.Sqrt(float64(d.fitted)/values[d.Features-1-k])
	}, basis)
	d.X, d.Features = make([]float64, rows*kept), kept
	mat.NewDense(rows, kept, d.X).Mul(x, basis)
	return nil
}
