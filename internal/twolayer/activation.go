package twolayer

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// activations holds σ(h) and σ′(h), to 1e-9.
var activations = map[model.Activation]func(h float64) (value, slope float64){
	model.GeLU: func(h float64) (value, slope float64) {
		density, gate := numeric.RoughNormal(-h)
		if h < -8 { // The table ends near here, and the sign of a tiny output still decides the prediction.
			density, gate = numeric.NormalPDF(h), numeric.NormalCDF(h)
		}
		return h * gate, gate + h*density
	},
	model.ReLU: func(h float64) (value, slope float64) { return max(h, 0), numeric.Indicator(h > 0) },
	model.Erf: func(h float64) (value, slope float64) {
		density, tail := numeric.RoughNormal(h)
		return 1 - 2*tail, 2 * density
	},
	model.Tanh: func(h float64) (value, slope float64) {
		value = math.Tanh(h)
		return value, 1 - value*value
	},
	model.Linear: func(h float64) (value, slope float64) { return h, 1 },
}
