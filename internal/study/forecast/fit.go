package forecast

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

const (
	components = 12
	// MaxFeatures limits a fit, whose eigenvectors take d³ operations.
	MaxFeatures = 2048
	minRows     = 2 * components
)

func checkShape(rows, d int) error {
	if d > MaxFeatures {
		err := fail.Invalid("a mixture is fitted to at most %d features, and the data have %d; "+
			"keep fewer, such as the leading principal components", MaxFeatures, d)
		return fail.Suggest(err, "for smaller images in a folder", "image-size 40")
	}
	if rows < minRows {
		return fail.Invalid("a mixture is fitted to at least %d rows, and the data have %d", minRows, rows)
	}
	return nil
}

// Fit returns a mixture with the mean and the total second moment of the rows z = yx.
//
// With S the mean of zzᵀ, it cuts the rows into 12 equal slices along the ridge
// direction (S + I tr S/d)⁻¹ z̄, so that the slices carry the skew of the margins.
// The components are their means, in the eigenbasis of their pooled covariance.
func Fit(data stream.Data) (model.Mixture, error) {
	rows, d := data.Shape()
	if err := checkShape(rows, d); err != nil {
		return model.Mixture{}, err
	}
	second := secondMoment(data)
	order, err := alongRidge(data, second)
	if err != nil {
		return model.Mixture{}, err
	}
	var m model.Mixture
	means, total := mat.NewDense(components, d, nil), mat.Trace(second)
	for k := range components {
		slice := order[k*rows/components : (k+1)*rows/components]
		m.Weights = append(m.Weights, float64(len(slice))/float64(rows))
		means.SetRow(k, meanOf(data, slice))
		second.SymRankOne(second, -m.Weights[k], means.RowView(k))
	}
	var eigen mat.EigenSym
	if mat.Trace(second) < 1e-12*total || !eigen.Factorize(second, true) {
		return model.Mixture{}, fail.Invalid("the rows take too few distinct values for a Gaussian mixture to be fitted")
	}
	for _, v := range eigen.RawValues() {
		m.Variances = append(m.Variances, max(v, 0)) // Rounding can leave an empty direction below 0.
	}
	var rotated mat.Dense
	rotated.Mul(means, eigen.RawQ())
	for k := range components {
		m.Means = append(m.Means, rotated.RawRowView(k))
	}
	return m, m.Validate()
}

// secondMoment adds up blocks of rows that stay in the cache. Labels play no part, since zzᵀ = xxᵀ.
func secondMoment(data stream.Data) *mat.SymDense {
	const blockRows = 64
	rows, d := data.Shape()
	second := mat.NewSymDense(d, nil)
	for block := range slices.Chunk(data.X, blockRows*d) {
		second.SymRankK(second, 1/float64(rows), mat.NewDense(len(block)/d, d, block).T())
	}
	return second
}

// alongRidge returns the rows in the order of their margins under ridge regression.
func alongRidge(data stream.Data, second *mat.SymDense) ([]int, error) {
	rows, d := data.Shape()
	shifted, order := mat.NewSymDense(d, nil), make([]int, rows)
	shifted.CopySym(second)
	ridge := mat.Trace(second) / float64(d)
	for j := range d {
		shifted.SetSym(j, j, second.At(j, j)+ridge)
	}
	for i := range order {
		order[i] = i
	}
	var cholesky mat.Cholesky
	var direction mat.VecDense
	if !cholesky.Factorize(shifted) || cholesky.SolveVecTo(&direction, mat.NewVecDense(d, meanOf(data, order))) != nil {
		return nil, fail.Invalid("the rows are all zero, or too near it for a Gaussian mixture to be fitted")
	}
	margins := make([]float64, rows)
	for i := range margins {
		x, y := row(data, i)
		margins[i] = y * floats.Dot(x, direction.RawVector().Data)
	}
	floats.ArgsortStable(margins, order)
	return order, nil
}

// meanOf returns the mean of z over these rows.
func meanOf(data stream.Data, rows []int) []float64 {
	mean := make([]float64, data.Features)
	for _, i := range rows {
		x, y := row(data, i)
		floats.AddScaled(mean, y/float64(len(rows)), x)
	}
	return mean
}

// row calls the first row's class +1, so that the names of the classes play no part.
func row(data stream.Data, i int) (x []float64, y float64) {
	x = data.X[i*data.Features : (i+1)*data.Features]
	if data.Positive[i] == data.Positive[0] {
		return x, 1
	}
	return x, -1
}
