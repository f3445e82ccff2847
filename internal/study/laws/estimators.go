package laws

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/model"
)

// Estimator reads a constant from a stretch of one curve, be it the ODE's or a
// run's. It knows the form of a law, but none of its constants.
type Estimator func(curve []model.Point) float64

// reading is a number that one point holds.
type reading func(model.Point) float64

func (r reading) along(curve []model.Point) []float64 {
	values := make([]float64, len(curve))
	for i, point := range curve {
		values[i] = r(point)
	}
	return values
}

func quantity(q model.Quantity) reading { return func(p model.Point) float64 { return p.Get(q) } }

func timesOf(curve []model.Point) []float64 {
	return reading(func(p model.Point) float64 { return p.T }).along(curve)
}

// Level estimates b in q = b t^exponent.
func Level(q model.Quantity, exponent float64) Estimator { return level(quantity(q), exponent) }

func level(y reading, exponent float64) Estimator {
	scaled := reading(func(p model.Point) float64 { return y(p) * math.Pow(p.T, -exponent) })
	return func(curve []model.Point) float64 { return stat.Mean(scaled.along(curve), nil) }
}

// Rise estimates b in q = a + b t^exponent, or in q = a + b ln t at the exponent 0.
func Rise(q model.Quantity, exponent float64) Estimator {
	return func(curve []model.Point) float64 {
		return stats.GrowthCoefficient(timesOf(curve), quantity(q).along(curve), exponent)
	}
}

// ErrorExponent estimates α in ε = b t^α.
func ErrorExponent(curve []model.Point) float64 {
	return stats.Exponent(timesOf(curve), quantity(model.Error).along(curve))
}

// CostExponent estimates α in cost = a + b t^α. It is 0 for a logarithm.
func CostExponent(curve []model.Point) float64 {
	return stats.RiseExponent(timesOf(curve), quantity(model.Cost).along(curve))
}

func logErrorPerQuery(curve []model.Point) float64 {
	logError := reading(func(p model.Point) float64 { return math.Log(p.Error) })
	return stats.Slope(quantity(model.Queries).along(curve), logError.along(curve))
}
