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

// DefaultSteps is the preprocessing that suits the theory's scale. The bias lets the boundary
// miss the mean, and rows of norm √d keep Adatron's q from blowing up at η = 2.
const DefaultSteps = "standardise,bias,unit"

// Prepare returns a copy of the data after these steps, which are separated by commas:
//
//	none         nothing
//	centre       drop the constant columns, and subtract each other column's mean
//	standardise  centre, and divide each column by its standard deviation
//	whiten[:K]   centre, and keep the K leading principal components (or all), at unit variance
//	bias         add a column of ones
//	unit         scale each row to norm √d; a zero row stays zero
//
// No step reads the labels.
func Prepare(data Data, steps string) (Data, error) {
	_, prepared, err := FitScaler(data, steps)
	return prepared, err
}

// FitScaler is [Prepare], and also returns the fitted steps, for other rows.
func FitScaler(data Data, steps string) (Scaler, Data, error) {
	if err := data.validateUpTo(math.MaxFloat64); err != nil {
		return Scaler{}, Data{}, err
	}
	f := fitting{Scaler: Scaler{Features: data.Features, Steps: []Step{}}, data: data}
	for name := range strings.SplitSeq(steps, ",") {
		var err error
		switch name = strings.ToLower(strings.TrimSpace(name)); name {
		case "none", "raw":
			f.data.X = slices.Clone(f.data.X)
		case "centre", "center":
			_, err = f.centre("centre")
		case "standardise", "standardize":
			_, err = f.centre("standardise")
		case "whiten":
			err = f.whiten(math.MaxInt)
		case "bias", "unit":
			f.add(Step{Name: name})
		default:
			count, whitens := strings.CutPrefix(name, "whiten:")
			components, notNumber := strconv.Atoi(count)
			if !whitens || notNumber != nil || components < 1 {
				return Scaler{}, Data{}, fail.Param("preprocess", strconv.Quote(steps), "%q is not a step; "+
					"list any of centre, standardise, whiten, whiten:K, bias and unit, or give none", name)
			}
			err = f.whiten(components)
		}
		if err != nil {
			return Scaler{}, Data{}, err
		}
	}
	return f.Scaler, f.data, f.data.validate()
}

// fitting holds the steps fitted so far, and the rows after them.
type fitting struct {
	Scaler
	data Data
}

func (f *fitting) add(s Step) { f.Steps, f.data = append(f.Steps, s), s.apply(f.data) }

// rounding is the relative spread that rounding alone can give a computed column: 64 units in the last place.
const rounding = 0x1p-46

// centre adds a step that keeps the columns which vary by more than their rounding.
func (f *fitting) centre(name string) (Step, error) {
	rows, d := f.data.Shape()
	s, x, column := Step{Name: name}, mat.NewDense(rows, d, f.data.X), make([]float64, rows)
	for j := range d {
		mean, sd := meanAndSD(mat.Col(column, j, x))
		if !(sd <= math.MaxFloat64) {
			return s, fail.Invalid("feature %d is too large to be centred", j+1)
		}
		if sd > rounding*math.Abs(mean) {
			s.Columns, s.Mean, s.SD = append(s.Columns, j), append(s.Mean, mean), append(s.SD, sd)
		}
	}
	if s.Columns == nil {
		return s, fail.Invalid("every feature is constant, so there is nothing to learn from")
	}
	f.add(s)
	return s, nil
}

// meanAndSD centres x in place. It squares no value, so that none overflows or vanishes.
func meanAndSD(x []float64) (mean, sd float64) {
	n := float64(len(x))
	for range 2 { // The second round removes the rounding error of the first.
		var shift float64
		for _, value := range x {
			shift += value / n
		}
		floats.AddConst(-shift, x)
		mean += shift
	}
	return mean, floats.Norm(x, 2) / math.Sqrt(n)
}

// whiten takes the singular vectors of the standardised rows, so that no component is lost to the
// units of the columns. It leaves out only the components that rounding could have made.
func (f *fitting) whiten(components int) error {
	const maxFeatures = 2500 // The singular vectors take d³ operations.
	if f.data.Features > maxFeatures {
		return fail.Param("preprocess", "whiten", "takes at most %d features, and the data have %d",
			maxFeatures, f.data.Features)
	}
	scaled, err := f.centre("standardise")
	if err != nil {
		return err
	}
	rows, d := f.data.Shape()
	values, vectors, err := singular(mat.NewDense(rows, d, f.data.X))
	if err != nil {
		return err
	}
	root, widest := math.Sqrt(float64(rows)), floats.Max(scaled.SD)
	var basis, loadings []float64 // one row for each component: from the scaled columns, and back to the unscaled
	for k, value := range values {
		direction, noise := vectors.ColView(k), rounding*values[0]
		for j := range d {
			noise = math.Hypot(noise, rounding*root*direction.AtVec(j)*scaled.Mean[j]/scaled.SD[j])
		}
		for j := 0; j < d && value > noise; j++ {
			basis = append(basis, direction.AtVec(j)*root/value)
			loadings = append(loadings, direction.AtVec(j)*value*scaled.SD[j]/widest)
		}
	}
	if basis == nil {
		return fail.Invalid("the features vary only by rounding, so there is nothing to learn from")
	}
	if rank := len(basis) / d; components < rank {
		// A rotation of white rows is white. This one puts first the components that are widest unscaled.
		_, rotation, err := singular(mat.NewDense(rank, d, loadings).T())
		if err != nil {
			return err
		}
		var leading mat.Dense
		leading.Mul(rotation.Slice(0, rank, 0, components).T(), mat.NewDense(rank, d, basis))
		basis = leading.RawMatrix().Data
	}
	f.add(Step{Name: "project", Basis: slices.Collect(slices.Chunk(basis, d))})
	return nil
}

// singular returns the singular values of a matrix, largest first, with its right singular vectors as columns.
func singular(a mat.Matrix) (values []float64, vectors *mat.Dense, _ error) {
	var svd mat.SVD
	if !svd.Factorize(a, mat.SVDThinV) {
		return nil, nil, fail.Param("preprocess", "whiten", "found no principal components")
	}
	vectors = new(mat.Dense)
	svd.VTo(vectors)
	return svd.Values(nil), vectors, nil
}

// Scaler is preprocessing that [FitScaler] has fitted to some rows.
type Scaler struct {
	Features int    `json:"features"` // in a row before the first step
	Steps    []Step `json:"steps"`
}

// Step is one step of a [Scaler]. By its name, it turns a row x into
//
//	centre       x[Columns] − Mean
//	standardise  (x[Columns] − Mean)/SD
//	project      Basis x
//	bias         x with a 1 appended
//	unit         x √d/|x|, unless x is zero
type Step struct {
	Name    string      `json:"name"`
	Columns []int       `json:"columns,omitempty"` // counted from 0
	Mean    []float64   `json:"mean,omitempty"`
	SD      []float64   `json:"sd,omitempty"`
	Basis   [][]float64 `json:"basis,omitempty"`
}

// Width returns the number of columns after the steps, or the reason why they do not fit together.
func (s Scaler) Width() (int, error) {
	width := s.Features
	for i, step := range s.Steps {
		n, fits := len(step.Columns), true
		switch step.Name {
		case "unit":
		case "bias":
			width++
		case "project":
			fits = !slices.ContainsFunc(step.Basis, func(row []float64) bool { return len(row) != width })
			width = len(step.Basis)
		case "centre", "standardise":
			fits = n > 0 && len(step.Mean) == n && len(step.SD) == n && slices.Min(step.SD) > 0 &&
				slices.Min(step.Columns) >= 0 && slices.Max(step.Columns) < width
			width = n
		default:
			return 0, fail.Invalid("step %d of the scaler has the unknown name %q", i+1, step.Name)
		}
		if !fits || width < 1 {
			return 0, fail.Invalid("the lists in step %d of the scaler do not fit the rows that it gets", i+1)
		}
	}
	return width, nil
}

// Apply returns a copy of the data after the steps.
func (s Scaler) Apply(data Data) (Data, error) {
	if _, err := s.Width(); err != nil {
		return Data{}, err
	}
	if data.Features != s.Features {
		return Data{}, fail.Invalid("the scaler was fitted to rows of %d features, and these have %d",
			s.Features, data.Features)
	}
	if err := data.validateUpTo(math.MaxFloat64); err != nil {
		return Data{}, err
	}
	data.X = slices.Clone(data.X)
	for _, step := range s.Steps {
		data = step.apply(data)
	}
	return data, data.validate()
}

func (s Step) apply(data Data) Data {
	rows, _ := data.Shape()
	width := len(s.appendRow(nil, data.row(0)))
	x := make([]float64, 0, rows*width)
	for i := range rows {
		x = s.appendRow(x, data.row(i))
	}
	return Data{width, x, data.Positive}
}

func (s Step) appendRow(dst, row []float64) []float64 {
	switch s.Name {
	case "bias":
		return append(append(dst, row...), 1)
	case "unit":
		dst = append(dst, row...)
		setLength(dst[len(dst)-len(row):], math.Sqrt(float64(len(row))))
	case "project":
		for _, direction := range s.Basis {
			dst = append(dst, floats.Dot(direction, row))
		}
	default:
		for k, j := range s.Columns {
			deviation := row[j] - s.Mean[k]
			// The mean itself must become zero, or unit would blow its rounding error up to a full row.
			if math.Abs(deviation) <= 0x1p-50*(math.Abs(s.Mean[k])+s.SD[k]) {
				deviation = 0
			}
			if s.Name == "standardise" {
				deviation /= s.SD[k]
			}
			dst = append(dst, deviation)
		}
	}
	return dst
}
