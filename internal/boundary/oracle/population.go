package oracle

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
)

// Population gives each input a positivity s ~ Beta(B1, B0). Training keeps
// every positive label, and a negative one with probability 1/Tau.
type Population struct{ B1, B0, Tau float64 }

// Input is one draw from a population.
type Input struct {
	S         float64
	Positives int  // among the kept training labels
	Label     bool // a test label, which is never discarded
}

// Draw draws an input, and labels for it until n are kept.
func (p Population) Draw(source *rng.Source, n int) Input {
	in := Input{S: distuv.Beta{Alpha: p.B1, Beta: p.B0, Src: source}.Rand()}
	for kept := 0; kept < n; {
		if source.Float64() < in.S {
			in.Positives++
			kept++
		} else if source.Float64()*p.Tau < 1 {
			kept++
		}
	}
	in.Label = source.Float64() < in.S
	return in
}

// QuadratureTolerance is the relative error that the integrals aim for.
const QuadratureTolerance = 1e-12

// MeanPositivity returns the mean of s given k positives among n kept labels,
// by Bayes' rule and quadrature.
func (p Population) MeanPositivity(k, n float64) (float64, error) {
	logDensity := func(logS, logRest float64) float64 {
		logKept := math.Log(math.Exp(logS) + math.Exp(logRest)/p.Tau)
		likelihood := k*(logS-logKept) + (n-k)*(logRest-math.Log(p.Tau)-logKept)
		return (p.B1-1)*logS + (p.B0-1)*logRest + likelihood
	}
	mean, _, err := average(logDensity, func(logS, _ float64) float64 { return math.Exp(logS) })
	return mean, err
}

// BetaEntropy returns the mean of −ln density under Beta(a, b), by quadrature.
// It finds the normalising constant by quadrature too.
func BetaEntropy(a, b float64) (float64, error) {
	logDensity := func(logS, logRest float64) float64 { return (a-1)*logS + (b-1)*logRest }
	mean, logMass, err := average(logDensity, logDensity)
	return logMass - mean, err
}

// average returns the mean of f under a density on (0, 1), and the logarithm of
// its mass. Both functions take ln s and ln(1 − s). It integrates over the logit
// of s, where a pole s^(a−1) becomes a tail; for a ≥ 0.05 under 1e-22 of that is cut off.
func average(logDensity, f func(logS, logRest float64) float64) (mean, logMass float64, err error) {
	softplus := func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }
	logWeight := func(x float64) (weight, logS, logRest float64) {
		logS, logRest = -softplus(-x), -softplus(x)
		return logDensity(logS, logRest) + logS + logRest, logS, logRest
	}
	peak, centre := math.Inf(-1), 0.0
	for x := -16.0; x <= 16; x += 0.25 {
		if weight, _, _ := logWeight(x); weight > peak {
			peak, centre = weight, x
		}
	}
	var breaks []float64
	for _, offset := range []float64{-1024, -128, -16, -4, -1, -0.25, 0.25, 1, 4, 16, 128, 1024} {
		breaks = append(breaks, centre+offset)
	}
	var quadrature numeric.Quadrature
	var sums [2]float64
	err = quadrature.Integrate(sums[:], func(x float64, out []float64) {
		weight, logS, logRest := logWeight(x)
		out[0] = math.Exp(weight - peak)
		out[1] = out[0] * f(logS, logRest)
	}, breaks, QuadratureTolerance)
	return sums[1] / sums[0], peak + math.Log(sums[0]), err
}
