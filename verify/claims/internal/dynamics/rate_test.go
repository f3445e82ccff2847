package dynamics

import (
	"math"
	"testing"

	"github.com/margincheck/margincheck/verify"
)

func TestSlopeIsNotTiltedByTheFirstCorrection(t *testing.T) {
	var rows []verify.Row
	for _, d := range []float64{16, 32, 64, 200} {
		rows = append(rows, verify.Row{D: int(d), RMS: 3 / d * math.Exp(2/d), RMSError: 1e-3 / math.Sqrt(d)})
	}
	if got := slopeOf(rows, distance).Value; math.Abs(got+1) > 1e-10 {
		t.Errorf("slope %g, want -1", got)
	}
}
