package kernel

import (
	"math"
	"testing"

	"github.com/margincheck/margincheck/internal/num/rng"
)

func newSampler(name string, d int, run uint64) *Sampler {
	s := NewSampler(NewStream(name, rng.New(1, run)), d)
	s.Restart()
	return s
}

// eachVector runs a test on each kernel that has assembly.
func eachVector(t *testing.T, test func(t *testing.T, name string)) {
	for _, name := range Names()[1:] {
		t.Run(name, func(t *testing.T) {
			if routinesFor(name) == nil {
				t.Skip("not available in this build or on this CPU")
			}
			test(t, name)
		})
	}
}

func TestFillMatchesReference(t *testing.T) {
	eachVector(t, func(t *testing.T, name string) {
		stream := newSampler(name, 1, 0).stream
		ref, worst := referenceFor(stream), 0.0
		for blocks := 1; blocks <= 64; blocks++ {
			got := make([]float64, blocks*Block)
			stream.Fill(got)
			for i, want := range ref.double(len(got)) {
				worst = max(worst, math.Abs(got[i]-want))
			}
		}
		// About ten roundings, times a radius of up to 5.
		if t.Logf("largest difference %.2g", worst); !(worst < 50*0x1p-53) {
			t.Fail()
		}
	})
}

// The same bits, transformed in both precisions, show a bias far below what
// independent samples could.
func TestSinglePrecisionIsUnbiased(t *testing.T) {
	eachVector(t, func(t *testing.T, name string) {
		const d, samples = 1024, 1000
		s := newSampler(name, d, 0)
		ref := referenceFor(s.stream)
		var shifts [4]float64
		var squares float64
		for range samples {
			s.Draw()
			for i, want := range ref.single(d) {
				got := float64(s.single[i])
				squares += (got - want) * (got - want)
				gotPower, wantPower := 1.0, 1.0
				for k := range shifts {
					gotPower, wantPower = gotPower*got, wantPower*want
					shifts[k] += (gotPower - wantPower) / (d * samples)
				}
			}
		}
		const ulp = 0x1p-23
		rms := math.Sqrt(squares / (d * samples))
		t.Logf("rms difference %.2g; the first four moments move by %.2g", rms, shifts)
		if !(rms < 2*ulp) {
			t.Error("the rms difference is above two units in the last place")
		}
		// Scaling x by 1 + ulp would move moment k by k·E|x|ᵏ·ulp.
		for k, absolute := range []float64{0.8, 1, 1.6, 3} {
			if !(math.Abs(shifts[k]) < float64(k+1)*absolute*ulp) {
				t.Errorf("moment %d moves by more than one unit in the last place explains", k+1)
			}
		}
	})
}
