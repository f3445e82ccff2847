package kernel

import (
	"testing"

	"github.com/margincheck/margincheck/internal/num/array"
	"github.com/margincheck/margincheck/internal/num/rng"
)

func TestLanesMatchPortable(t *testing.T) {
	eachVector(t, func(t *testing.T, name string) {
		if err := Check(name); err != nil {
			t.Error(err)
		}
		stepper, source := routinesFor(name).stepper, rng.New(1)
		for n := 1; n <= array.Width; n++ {
			if !stepper.stepAgrees(source, n) {
				t.Errorf("a step differs in %d lanes", n)
			}
			for op := range stepper.Array {
				if !stepper.agreesOn(array.Op(op), source) {
					t.Fatalf("operation %d differs", op)
				}
			}
		}
	})
}

func TestCheckCatchesABrokenRoutine(t *testing.T) {
	eachVector(t, func(t *testing.T, name string) {
		right := routinesFor(name)
		for fault, plant := range map[string]func(*routines){
			"one variate off": func(r *routines) {
				r.fill = func(state *laneState, dst []float64) { right.fill(state, dst); dst[70] += 1e-9 }
			},
			"swapped products": func(r *routines) {
				r.sample = func(state *laneState, x []float32, a, b []float64) (float64, float64) {
					return right.sample(state, x, b, a)
				}
			},
			"no update":     func(r *routines) { r.addScaled = func([]float64, float64, []float32) {} },
			"no χ²":         func(r *routines) { r.cubes = func(_, _ []float64, _, _ float64) float64 { return 0 } },
			"max for min":   func(r *routines) { r.stepper.Array[array.Min] = r.stepper.Array[array.Max] },
			"a late sample": func(r *routines) { r.stepper.Present = func(l *Lanes, i, n int) { present(l, i+1, n) } },
		} {
			broken, stepper := *right, *right.stepper
			broken.stepper = &stepper
			if plant(&broken); broken.check() == nil {
				t.Errorf("it passes with %s", fault)
			}
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	for _, name := range Available()[1:] {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := routinesFor(name).check(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
