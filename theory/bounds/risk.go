package bounds

import "math"

// HalfSpaceRisk returns the risk f + (1 − 2f) θ/π of a linear classifier at an angle
// θ in [0, π] to the teacher, on Gaussian inputs whose labels are flipped with
// probability f < ½. No classifier does better than the teacher's f.
func HalfSpaceRisk(angle, flip float64) float64 { return flip + (1-2*flip)*angle/math.Pi }
