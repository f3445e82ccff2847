package stream

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/fail"
)

// BBQ returns the method of Cesa-Bianchi, Gentile and Orabona (2009). With
// u = x/√d it keeps A = I + Σ uuᵀ and w = A⁻¹ Σ yu over the queried rows, and
// with v = uᵀA⁻¹u it queries row i, counted from 1, when
//
//	v/(1 + v) > i^(−κ),  0 < κ ≤ 1.
func BBQ(kappa float64) Method { return ridgeMethod("bbq", kappa) }

// DogmaBBQ returns [BBQ] as the DOGMA library has it, which queries when
//
//	v/(1 + v) > ½ i^(−κ).
//
// On rows of norm √d the left side is at most ½, so this form starts at once, and the other after 2^(1/κ) rows.
func DogmaBBQ(kappa float64) Method { return ridgeMethod("bbq-dogma", kappa) }

// OriginalDGS returns the method of Dekel, Gentile and Sridharan (2010). It
// learns as [BBQ] does, but first moves w along A⁻¹u until |ω| ≤ 1. With S the
// sum of v/(1 + v) over past queries, and δ = 0.1, it queries when
//
//	ω² ≤ v (1 + 4S + 36 ln(i/δ)).
func OriginalDGS() Method { return Method{Name: "dgs:original", ridge: ridgeRule{"dgs:original", 1}} }

// DGS returns the tunable form of [OriginalDGS] (Orabona and Cesa-Bianchi,
// 2011), which queries when
//
//	ω² ≤ α v (4S + 36 ln(i/δ)) ln i,  α > 0.
func DGS(alpha float64) Method { return ridgeMethod("dgs", alpha) }

const (
	// maxRidgeFeatures holds the half of A⁻¹ that an epoch stores to 256 MiB.
	maxRidgeFeatures = 8192
	// maxLeverage bounds |u|². An update of A⁻¹ cancels that many parts in 1e16.
	maxLeverage = 1e9
)

// ridgeRule decides which labels a second-order method buys. A first-order method has the zero rule.
type ridgeRule struct {
	name      string
	parameter float64
}

func ridgeMethod(name string, parameter float64) Method {
	return Method{Name: fmt.Sprint(name, ":", parameter), ridge: ridgeRule{name, parameter}}
}

func (r ridgeRule) isBBQ() bool { return r.name == "bbq" || r.name == "bbq-dogma" }

func (r ridgeRule) queries(i, margin, v, sum float64) bool {
	const delta = 0.1
	switch r.name {
	case "bbq":
		return v/(1+v) > math.Pow(i, -r.parameter)
	case "bbq-dogma":
		return v/(1+v) > math.Pow(i, -r.parameter)/2
	case "dgs":
		return margin*margin <= r.parameter*v*(4*sum+36*math.Log(i/delta))*math.Log(i)
	}
	return margin*margin <= v*(1+4*sum+36*math.Log(i/delta))
}

// ridge is a second-order student. It updates A⁻¹ by the formula of Sherman and Morrison.
type ridge struct {
	rule    ridgeRule
	w       []float64
	inverse [][]float64 // the lower triangle of A⁻¹: row i has i + 1 entries
	sum     float64     // S
	u, z    []float64   // the present row over √d, and A⁻¹u
}

func newRidge(rule ridgeRule, d int) *ridge {
	r := &ridge{rule: rule, w: make([]float64, d), u: make([]float64, d), z: make([]float64, d)}
	cells := make([]float64, d*(d+1)/2)
	for i := range d {
		cells[i] = 1
		r.inverse, cells = append(r.inverse, cells[:i+1]), cells[i+1:]
	}
	return r
}

func (r *ridge) see(block []sample, run *Run, allowed int) error {
	for _, row := range block {
		floats.ScaleTo(r.u, 1/math.Sqrt(float64(len(r.u))), row.x)
		if size := floats.Dot(r.u, r.u); size > maxLeverage {
			err := fail.Invalid("a row has |x|²/d = %.3g, and ridge regression takes at most %.0e", size, maxLeverage)
			return fail.Suggest(err, "for rows of unit size", "preprocess "+DefaultSteps)
		}
		margin, v := floats.Dot(r.w, r.u), r.startProduct()
		switch {
		case run.Queries < allowed && r.rule.queries(float64(row.index+1), margin, v, r.sum):
			run.Queries++
			r.finishProduct()
			r.learn(row.label, margin, v)
		case row.label*margin <= 0:
			run.Mistakes++
		}
	}
	return nil
}

// startProduct sets z to the lower triangle times u, which is enough to return v = uᵀA⁻¹u.
func (r *ridge) startProduct() (v float64) {
	for i, row := range r.inverse {
		r.z[i] = floats.Dot(row, r.u[:i+1])
		v += r.u[i] * (2*r.z[i] - row[i]*r.u[i])
	}
	return v
}

// finishProduct adds the upper triangle's part, so that z = A⁻¹u.
func (r *ridge) finishProduct() {
	for i, row := range r.inverse {
		floats.AddScaled(r.z[:i], r.u[i], row[:i])
	}
}

func (r *ridge) learn(label, margin, v float64) {
	if !r.rule.isBBQ() && math.Abs(margin) > 1 {
		clipped := math.Copysign(1, margin)
		floats.AddScaled(r.w, (clipped-margin)/v, r.z)
		margin = clipped
	}
	floats.AddScaled(r.w, (label-margin)/(1+v), r.z)
	for i, row := range r.inverse {
		floats.AddScaled(row, -r.z[i]/(1+v), r.z[:i+1])
	}
	r.sum += v / (1 + v)
}

func (r *ridge) final() (weights []float64, norm2 float64) {
	return r.w, floats.Dot(r.w, r.w) / float64(len(r.w))
}
