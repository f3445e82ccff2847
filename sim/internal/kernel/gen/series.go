package main

import "math"

// logSeries approximates −4 artanh(s)/s as a polynomial in s², for |s| ≤ 3 − 2√2.
func logSeries(terms int) []float64 {
	const reach = 3 - 2*math.Sqrt2
	return economise(terms, reach*reach, -4, func(k float64) float64 { return (2*k - 1) / (2*k + 1) })
}

// sineSeries approximates sin(πt)/t as a polynomial in t², for |t| ≤ ½.
func sineSeries(terms int) []float64 {
	return economise(terms, 0.25, math.Pi, func(k float64) float64 { return -math.Pi * math.Pi / (2 * k * (2*k + 1)) })
}

// cosineSeries approximates cos πt as a polynomial in t², for |t| ≤ ½.
func cosineSeries(terms int) []float64 {
	return economise(terms, 0.25, 1, func(k float64) float64 { return -math.Pi * math.Pi / (2 * k * (2*k - 1)) })
}

// economise shortens a power series on [0, reach] to a nearly minimax polynomial,
// by cancelling each last term with a Chebyshev polynomial. The series is given
// by its first coefficient and the ratio of coefficient k to the one before.
func economise(terms int, reach, first float64, ratio func(k float64) float64) []float64 {
	const taylorTerms = 16
	c := []float64{first}
	for k := 1; k < taylorTerms; k++ {
		c = append(c, c[k-1]*ratio(float64(k)))
	}
	for n := taylorTerms - 1; n >= terms; n-- {
		// term runs down the coefficients of the multiple of Tₙ(2z/reach − 1) that leads with c[n].
		term := c[n]
		for k := n; k > 0; k-- {
			term *= -reach * float64(k*(2*k-1)) / float64(2*(n+k-1)*(n-k+1))
			c[k-1] -= term
		}
	}
	return c[:terms]
}
