// Package stats holds general statistics that know nothing of learning.
package stats

import "math"

// Moments accumulates a sample's central moments up to the fourth, in one pass
// and without cancellation (Pébay, 2008). The zero value is an empty sample.
type Moments struct{ n, mean, m2, m3, m4 float64 }

// Of returns the moments of a sample.
func Of(sample []float64) Moments {
	var m Moments
	for _, x := range sample {
		m.Add(x)
	}
	return m
}

// Add includes one value.
func (m *Moments) Add(x float64) {
	m.n++
	n := m.n
	shift := (x - m.mean) / n
	gain := shift * shift * n * (n - 1)
	m.mean += shift
	m.m4 += gain*shift*shift*(n*n-3*n+3) + 6*shift*shift*m.m2 - 4*shift*m.m3
	m.m3 += gain*shift*(n-2) - 3*shift*m.m2
	m.m2 += gain
}

// N returns the number of values.
func (m Moments) N() int { return int(m.n) }

// Mean returns the sample mean, or NaN for an empty sample.
func (m Moments) Mean() float64 {
	if m.n == 0 {
		return math.NaN()
	}
	return m.mean
}

// SD returns the sample standard deviation, or NaN with fewer than two values.
func (m Moments) SD() float64 {
	if m.n < 2 {
		return math.NaN()
	}
	return math.Sqrt(m.m2 / (m.n - 1))
}

// SE returns the standard error of the mean.
func (m Moments) SE() float64 { return m.SD() / math.Sqrt(m.n) }

// RMS returns the root-mean-square distance of the values from centre.
func (m Moments) RMS(centre float64) float64 {
	return math.Hypot(math.Sqrt(m.m2/m.n), m.mean-centre)
}

// LogRMSError returns the standard error of ln RMS(centre), by the delta method.
func (m Moments) LogRMSError(centre float64) float64 {
	rms := m.RMS(centre)
	b := (m.mean - centre) / rms
	square := rms * rms
	kurtosis := (m.m4/square/square+4*b*m.m3/square/rms+6*b*b*m.m2/square)/m.n + b*b*b*b
	return math.Sqrt(max(kurtosis-1, 0)/(m.n-1)) / 2
}

// LogSDError returns the standard error of ln SD. It assumes no Gaussian shape.
func (m Moments) LogSDError() float64 { return m.LogRMSError(m.mean) }
