package verify

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/num/stats"
)

const (
	// lawSlope is that of ln(distance from the limit) against ln d.
	lawSlope = -0.5
	// slowestSlope is the flattest that still counts as a fall.
	slowestSlope = -0.1
	// correction is the k of a distance c d^(−1/2) (1 + k/d) that still obeys the
	// law. It is the size of the largest known bias, that of q at η = 2.
	correction = 8
)

// logLog returns ln d, the logarithm of a size and that one's standard error, for each row.
func (s series) logLog(size func(Row) (value, se float64)) (x, y, se []float64) {
	for _, r := range s.rows {
		value, noise := size(r)
		x, y, se = append(x, math.Log(float64(r.D))), append(y, math.Log(value)), append(se, noise/value+1e-9)
	}
	return x, y, se
}

// slopeOf fits the logarithm of a size against ln d.
func (s series) slopeOf(size func(Row) (value, se float64)) stats.Estimate {
	x, y, se := s.logLog(size)
	return stats.Coefficient(x, y, se, 1, 1)
}

func spreadOf(r Row) (value, se float64) { return r.SD, r.SDError }

func (o *Order) setSlope(slope stats.Estimate) {
	const z95 = 1.96
	o.Slope, o.Low, o.High = slope.Value, slope.Value-z95*slope.SE, slope.Value+z95*slope.SE
}

// tilt bounds what the correction adds to a slope.
func (s series) tilt() float64 {
	first, last := float64(s.rows[0].D), float64(s.rows[len(s.rows)-1].D)
	return correction * (1/first - 1/last) / math.Log(last/first)
}

// checkSlope tests that the distance from the limit falls at least as fast as d^(−1/2).
func (s series) checkSlope(order *Order) Check {
	c := Check{
		Name: "slope of " + s.label(), Want: lawSlope, OneSided: true, Statistical: true, Verdict: Unresolved,
		Reason: fmt.Sprintf("%.1f standard errors, plus the tilt from a term %d/d; must detect a slope of 0",
			s.z, correction),
	}
	if s.sparse() {
		c.markUnresolved(sparseNote)
		return c
	}
	slope := s.slopeOf(func(r Row) (float64, float64) {
		// A bias within the error of the limit may be the limit's own, and is left out.
		left := max(math.Abs(r.Bias)-s.limitError, 0)
		return math.Hypot(r.SD*math.Sqrt(1-1/float64(r.Runs)), left), r.RMSError
	})
	order.setSlope(slope)
	c.Got, c.Tolerance = slope.Value, s.z*slope.SE+s.tilt()
	noise, room := (s.z+evidence.Power)*slope.SE, -min(lawSlope, slope.Value)-s.tilt()
	switch {
	case c.gap() <= c.Tolerance && noise <= room:
		c.Verdict = Pass
	case c.gap() <= c.Tolerance:
		c.Note = evidence.RunsAdvice(s.runs, noise, room)
	case slope.Value <= slowestSlope+s.z*slope.SE:
		c.markUnresolved(fmt.Sprintf("the distance from the limit goes as d^(%.2f) so far, not as d^(-1/2); "+
			"larger dimensions would settle it", slope.Value))
	default:
		c.Verdict = Fail
		c.Note = fmt.Sprintf("the distance from the limit does not fall as d^(-1/2): it goes as d^(%.2f)", slope.Value)
	}
	return c
}
