package sim

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/twolayer/network"
)

// twoLayerVector trains a network on d-dimensional vectors. It assumes nothing, so it is the referee.
type twoLayerVector struct {
	*twoLayer
	net *network.Network
	x   []float64
}

// start sets W = [m, L] E and β = E₁, where E has K + 1 random orthogonal rows of length √d.
func (v *twoLayerVector) start() {
	v.restart()
	d := float64(v.d)
	basis := append([][]float64{v.net.Teacher}, v.net.Weights...)
	for i, row := range basis {
		v.source.FillNormal(row)
		for range 2 { // At small d, one round can leave rounding errors.
			for _, earlier := range basis[:i] {
				floats.AddScaled(row, -floats.Dot(row, earlier)/d, earlier)
			}
		}
		floats.Scale(math.Sqrt(d)/floats.Norm(row, 2), row)
	}
	for i := len(v.net.Weights) - 1; i >= 0; i-- { // Row i needs only the rows of E up to its own.
		row := v.net.Weights[i]
		floats.Scale(v.columns[i][i], row)
		floats.AddScaled(row, v.overlaps[i], v.net.Teacher)
		for j, earlier := range v.net.Weights[:i] {
			floats.AddScaled(row, v.columns[j][i], earlier)
		}
	}
}

func (v *twoLayerVector) advance(to int64) error {
	for to = min(to, v.step+1+int64(1<<18/(v.d*len(v.h)))); v.step < to; {
		v.source.FillNormal(v.x)
		c, err := v.decide(v.net.Forward(v.x))
		if err != nil {
			return err
		}
		if c != 0 {
			v.net.Learn(v.x, c*float64(v.d))
			v.setOverlaps(v.net.Overlaps())
		}
	}
	return nil
}

// twoLayerReduced is the exact Markov chain of (m, L). A sample enters through its coordinates λ and n,
// along the teacher and along the K directions that the units span across it, and through the squared
// length χ² of its other d − K − 1 coordinates. A step costs O(K²).
type twoLayerReduced struct {
	*twoLayer
	outside      rng.ChiSquare
	across, rest []float64 // n, and scratch for one more column of L
}

func (r *twoLayerReduced) start() { r.restart() }

func (r *twoLayerReduced) advance(to int64) error {
	for to = min(to, r.step+1+int64(1<<17/(len(r.h)*len(r.h)))); r.step < to; {
		field := r.source.Normal()
		r.source.FillNormal(r.across)
		c, err := r.decide(r.present(field, r.across), field)
		if err != nil {
			return err
		}
		if c != 0 {
			r.update(c, field)
		}
	}
	return nil
}

// update takes the step δ = c·∂f/∂h: m gains δλ, and L becomes the triangular factor of the
// K × (K + 1) matrix [L + δnᵀ, δ√χ²]. Rotating two columns does not change that factor.
func (r *twoLayerReduced) update(c, field float64) {
	gradient, columns, n := r.head.Gradient, r.columns, r.across
	floats.AddScaled(r.overlaps, c*field, gradient)
	for j := len(n) - 1; j > 0; j-- { // Turn n onto the first axis, which fills the diagonal above the main one.
		n[j-1] = rotate(columns[j-1][j-1:], columns[j][j-1:], n[j-1], n[j])
	}
	floats.AddScaled(columns[0], c*n[0], gradient)
	for j := range len(n) - 1 {
		rotate(columns[j][j:], columns[j+1][j:], columns[j][j], columns[j+1][j])
		columns[j+1][j] = 0
	}
	floats.ScaleTo(r.rest, c*math.Sqrt(r.outside.Draw(&r.source)), gradient)
	for j, column := range columns {
		rotate(column[j:], r.rest[j:], column[j], r.rest[j])
	}
	r.setState()
}

// rotate applies to u and v the Givens rotation that takes (x, y) to (length, 0).
func rotate(u, v []float64, x, y float64) (length float64) {
	length = math.Sqrt(x*x + y*y)
	if length == 0 {
		return 0
	}
	cos, sin := x/length, y/length
	for i := range u {
		u[i], v[i] = cos*u[i]+sin*v[i], cos*v[i]-sin*u[i]
	}
	return length
}
