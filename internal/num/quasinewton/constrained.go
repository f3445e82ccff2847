package quasinewton

import "math"

// Evaluation is a constrained problem at one point.
type Evaluation struct {
	// Value is the objective. NaN or +Inf marks a point to stay away from.
	Value float64
	// Excess must end at or below 0. It is −Inf in a problem with no constraint.
	Excess float64
	// Gradient sets dst to the gradient of Value + weight·Excess. The weight is 0 if Excess is −Inf.
	Gradient func(weight float64, dst []float64)
}

// Lagrangian is the augmented Lagrangian of one inequality (Rockafellar 1973),
//
//	value + (max(0, λ + μ·excess)² − λ²)/(2μ).
type Lagrangian struct {
	Multiplier float64 // λ ≥ 0
	Penalty    float64 // μ > 0
}

// Merit returns the augmented Lagrangian.
func (l Lagrangian) Merit(value, excess float64) float64 {
	weight := l.weight(excess)
	return value + (weight*weight-l.Multiplier*l.Multiplier)/(2*l.Penalty)
}

// weight returns the derivative of the merit in the excess.
func (l Lagrangian) weight(excess float64) float64 { return max(0, l.Multiplier+l.Penalty*excess) }

// Minimize descends from start by the method of multipliers, until the excess is within the
// slack of 0, or is negative with a multiplier of 0. It leaves the multiplier of the result in l,
// for a later search nearby. With an error from f it still returns the best point so far.
func (l *Lagrangian) Minimize(
	f func(x []float64) (Evaluation, error), start []float64, slack float64, s Settings,
) (result Result, err error) {
	const rounds, stiffening = 10, 5
	round, lastMiss := *l, math.Inf(1)
	result.X = start
	for range rounds {
		lowest, excess := math.Inf(1), math.Inf(-1)
		result, err = Minimize(func(x, gradient []float64) (float64, error) {
			e, err := f(x)
			merit := round.Merit(e.Value, e.Excess)
			if err != nil || !(merit < math.Inf(1)) {
				return math.Inf(1), err
			}
			e.Gradient(round.weight(e.Excess), gradient)
			if merit < lowest {
				lowest, excess = merit, e.Excess
			}
			return merit, nil
		}, result.X, s)
		next := round.weight(excess)
		miss := math.Abs(next-round.Multiplier) / round.Penalty
		round.Multiplier, l.Multiplier = next, next
		if err != nil || miss < slack {
			break
		}
		if miss > lastMiss/4 {
			round.Penalty *= stiffening
		}
		lastMiss = miss
	}
	return result, err
}
