package forecast

import (
	"math"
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

// Check returns at once the error with which [New] would refuse a source for its size.
func Check(source stream.Source) error {
	if _, gaussian := source.(stream.Gaussian); gaussian {
		return nil
	}
	rows, d := source.Shape()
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

// Fit returns a mixture for the law of z = yx from which the rows were drawn.
//
// With S the mean of zzᵀ, it cuts the rows into 12 equal slices along the ridge direction
// (S + I tr S/d)⁻¹ z̄, so that the slices carry the skew of the margins. The components are
// the slices' means, less the part of z̄ that is noise. The covariance is what they leave of S.
func Fit(data stream.Data) (model.Mixture, error) {
	rows, d := data.Shape()
	if err := Check(data); err != nil {
		return model.Mixture{}, err
	}
	s, err := principalAxes(data)
	if err != nil {
		return model.Mixture{}, err
	}
	order := make([]int, rows)
	margins, residual := s.ridge()
	floats.ArgsortStable(margins, order)
	noise := s.noiseInMean(residual)

	var m model.Mixture
	rank, within := len(s.moments), floats.Sum(s.moments) // Within becomes the variance inside the slices.
	means, covariance := mat.NewDense(components, rank, nil), mat.NewSymDense(rank, nil)
	for j, moment := range s.moments {
		covariance.SetSym(j, j, moment)
	}
	for k := range components {
		slice := order[k*rows/components : (k+1)*rows/components]
		m.Weights = append(m.Weights, float64(len(slice))/float64(rows))
		for _, i := range slice {
			floats.AddScaled(means.RawRowView(k), 1/float64(len(slice)), s.z.RawRowView(i))
		}
		within -= m.Weights[k] * mat.Dot(means.RowView(k), means.RowView(k))
		floats.Sub(means.RawRowView(k), noise)
		covariance.SymRankOne(covariance, -m.Weights[k], means.RowView(k))
	}
	var eigen mat.EigenSym
	if within < negligible*floats.Sum(s.moments) || !eigen.Factorize(covariance, true) {
		return model.Mixture{}, errTooFewValues
	}
	m.Variances = make([]float64, d) // The directions that no row reaches stay empty.
	for j, v := range eigen.RawValues() {
		m.Variances[j] = max(v, 0) // Moving the means can leave a nearly empty direction below 0.
	}
	rotated := mat.NewDense(components, d, nil)
	rotated.Slice(0, components, 0, rank).(*mat.Dense).Mul(means, eigen.RawQ())
	for k := range components {
		m.Means = append(m.Means, rotated.RawRowView(k))
	}
	return m, m.Validate()
}

// negligible is the share of the second moment that is lost in rounding.
const negligible = 1e-12

var errTooFewValues = fail.Invalid("the rows take too few distinct values for a Gaussian mixture to be fitted")

// sample holds the rows z in the eigenbasis of S. That basis owes nothing to the labels, since zzᵀ = xxᵀ.
type sample struct {
	z       *mat.Dense
	moments []float64 // the eigenvalues λ above 0
	mean    []float64 // z̄
	typical float64   // tr S/d
}

func principalAxes(data stream.Data) (s sample, _ error) {
	const blockRows = 64 // so that a block stays in the cache
	rows, d := data.Shape()
	z := mat.NewDense(rows, d, slices.Clone(data.X))
	for i, class := range data.Positive {
		if class != data.Positive[0] { // The first row's class is +1, so the names of the classes play no part.
			floats.Scale(-1, z.RawRowView(i))
		}
	}
	narrow := z // It has the same singular values, and no more columns than rows.
	if rows < d {
		narrow = mat.DenseCopyOf(z.T())
	}
	n := min(rows, d)
	second := mat.NewSymDense(n, nil)
	for block := range slices.Chunk(narrow.RawMatrix().Data, blockRows*n) {
		second.SymRankK(second, 1/float64(rows), mat.NewDense(len(block)/n, n, block).T())
	}
	var eigen mat.EigenSym
	total := mat.Trace(second)
	if !(total > 0) || !eigen.Factorize(second, true) {
		return s, errTooFewValues
	}
	first, _ := slices.BinarySearch(eigen.RawValues(), negligible*total)
	s = sample{new(mat.Dense), eigen.RawValues()[first:], make([]float64, n-first), total / float64(d)}
	vectors := mat.DenseCopyOf(eigen.RawQ()).Slice(0, n, first, n)
	if rows < d { // They are the left singular vectors.
		s.z.Apply(func(_, j int, u float64) float64 { return u * math.Sqrt(float64(rows)*s.moments[j]) }, vectors)
	} else {
		s.z.Mul(z, vectors)
	}
	for i := range rows {
		floats.AddScaled(s.mean, 1/float64(rows), s.z.RawRowView(i))
	}
	return s, nil
}

// ridge regresses the labels on the rows. It returns each row's signed margin, and the variance σ² of the
// residuals, on the Σ(1 − h)² degrees of freedom that are left by a hat matrix with the eigenvalues h.
func (s sample) ridge() (margins []float64, residual float64) {
	rows, rank := s.z.Dims()
	direction, freedom := make([]float64, rank), float64(rows-rank)
	for j, moment := range s.moments {
		direction[j] = s.mean[j] / (moment + s.typical)
		freedom += math.Pow(s.typical/(moment+s.typical), 2)
	}
	for i := range rows {
		margins = append(margins, floats.Dot(s.z.RawRowView(i), direction))
		residual += (1 - margins[i]) * (1 - margins[i]) / freedom
	}
	return margins, residual
}

// noiseInMean returns the part of z̄ to remove. Noise adds σ²/N to z̄²/λ on each axis, whatever the signal.
// One axis says too little, so axes whose λ lie within a factor of 4 shrink together, by their share of noise.
func (s sample) noiseInMean(residual float64) []float64 {
	rows, _ := s.z.Dims()
	band := func(j int) float64 { return math.Floor(math.Log2(s.moments[j]/s.typical) / 2) }
	power, noisePower := map[float64]float64{}, map[float64]float64{}
	for j, mean := range s.mean {
		power[band(j)] += mean * mean / s.moments[j]
		noisePower[band(j)] += residual / float64(rows)
	}
	noise := slices.Clone(s.mean)
	for j := range noise {
		if share := noisePower[band(j)] / power[band(j)]; share < 1 {
			noise[j] *= 1 - math.Sqrt(1-share)
		}
	}
	return noise
}
