package margin

import (
	"fmt"
	"math"
	"testing"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

func studentOf(rule model.Rule, root, cosec float64) *Student {
	l := NewLearner(model.Problem{Rule: rule, Eta: 1, Q0: root * root})
	return site{Learner: l}.at([]float64{-math.Acosh(cosec), 0, 0})
}

// scan returns where f is positive, and how often f was called.
func scan(f, next func(float64) float64, last float64) (edges []float64, calls int) {
	edges = appendEdges(nil, func(u float64) float64 { calls++; return f(u) }, next, last, 1e-13)
	return edges, calls
}

func requireBand(t *testing.T, edges []float64, lo, hi, tolerance float64) {
	t.Helper()
	if len(edges) != 2 || !(math.Abs(edges[0]-lo) <= tolerance*lo && math.Abs(edges[1]-hi) <= tolerance*hi) {
		t.Fatalf("the band from %.15g to %.15g is found as %.15g", lo, hi, edges)
	}
}

func box(lo, hi float64) func(float64) float64 {
	return func(u float64) float64 { return numeric.Indicator(lo < u && u < hi) }
}

// A band with flat sides gives no hint between probes, so it shows the resolution of a grid.
// That must follow the least scale of the integrands: sin θ, or 1/√q for a gain that has a scale.
func TestAScanResolvesBandsOnTheLeastScale(t *testing.T) {
	for _, c := range []struct {
		rule               model.Rule
		root, cosec, scale float64
	}{
		{model.Logistic{}, 1e3, 2, 1e-3}, {model.Logistic{}, 2, 1e3, 1e-3}, {model.Adatron{}, 1e-3, 1e3, 1e-3},
		{model.Logistic{}, 0.1, 1.25, 0.8},
	} {
		s := studentOf(c.rule, c.root, c.cosec)
		for name, grid := range map[string]struct {
			next              func(float64) float64
			last, from, ratio float64 // From this multiple of the scale on, it sees a band whose ends have this ratio.
			calls             int
		}{
			"fine":  {s.nextProbe, Farthest, 0.13, 1.61, 32},
			"rough": {s.nextRoughProbe, roughFarthest, 0.25, 1.81, 20},
		} {
			t.Run(fmt.Sprint(name, c), func(t *testing.T) {
				for lo := grid.from * c.scale; lo*grid.ratio < grid.last; lo *= 1.1 {
					edges, _ := scan(box(lo, lo*grid.ratio), grid.next, grid.last)
					requireBand(t, edges, lo, lo*grid.ratio, 1e-12)
				}
				// Below that the function is nearly a line, whose one crossing may be very near 0.
				for hi := 1.1e-9 * c.scale; hi < c.scale; hi *= 3 {
					edges, _ := scan(func(u float64) float64 { return 1 - u/hi }, grid.next, grid.last)
					requireBand(t, edges, 0, hi, 1e-12)
				}
				edges, calls := scan(box(1.001*grid.last, math.Inf(1)), grid.next, grid.last)
				if len(edges) > 0 || calls > grid.calls {
					t.Errorf("an empty range has the edges %g, after %d calls", edges, calls)
				}
			})
		}
	}
}

// A band that is about to close is far narrower than any grid.
func TestAScanLooksInsidePeaksOfEveryShape(t *testing.T) {
	s := studentOf(model.Logistic{}, 1e4, 2)
	for peak := 1e-4; peak < 5; peak *= 1.07 {
		for _, steep := range [][2]float64{{1, 1}, {1, 30}, {30, 1}} {
			const width = 1e-6
			tent := func(top float64) func(float64) float64 {
				return func(u float64) float64 { return 1e3 * (top - max(steep[0]*(1-u/peak), steep[1]*(u/peak-1))) }
			}
			edges, _ := scan(tent(width), s.nextProbe, Farthest)
			requireBand(t, edges, peak*(1-width/steep[0]), peak*(1+width/steep[1]), 1e-12)
			// A peak that falls far short costs few calls beyond those of the grid.
			if edges, calls := scan(tent(-100), s.nextProbe, Farthest); len(edges) > 0 || calls > 38 {
				t.Fatalf("a low peak at %g has the edges %g, after %d calls", peak, edges, calls)
			}
		}
	}
}

// Where the gain jumps, a band may cling to either side of the kink, or peak just short of it.
func TestAScanFindsBandsBesideAKink(t *testing.T) {
	for kink := 0.3; kink < 3; kink *= 1.02 {
		s := studentOf(model.Hinge{}, 1/kink, 2)
		for _, side := range []float64{-1, 1} {
			ends := func(near, far float64) (lo, hi float64) {
				a, b := kink*(1+side*near), kink*(1+side*far)
				return min(a, b), max(a, b)
			}
			lo, hi := ends(0, 1e-10)
			edges, calls := scan(box(lo, hi), s.nextProbe, Farthest)
			if requireBand(t, edges, lo, hi, 1e-12); calls > 150 {
				t.Fatalf("%d calls", calls)
			}
			edges, _ = scan(func(u float64) float64 {
				if distance := side * (u/kink - 1); distance > 0 {
					return 1e-5 - math.Abs(distance-1e-3)
				}
				return -1e-6 // Nearer to 0 than any probe across the kink, so it hides the peak from them.
			}, s.nextProbe, Farthest)
			lo, hi = ends(1e-3-1e-5, 1e-3+1e-5)
			requireBand(t, edges, lo, hi, 1e-12)
		}
	}
}

func TestAStrideThatEndsBesideAKinkMissesNoBand(t *testing.T) {
	s := studentOf(model.Hinge{}, 1, 2)
	for _, stride := range []float64{1 - 5e-5, 1, 1 + 5e-5} {
		for _, band := range [][2]float64{{1 - 1e-10, 1}, {1, 1 + 1e-10}} {
			edges, _ := scan(box(band[0], band[1]), func(u float64) float64 { return s.besideKinks(u, u+stride) }, 3)
			requireBand(t, edges, band[0], band[1], 1e-12)
		}
	}
}

func TestABandOverSeveralProbesHasTwoEdges(t *testing.T) {
	edges, _ := scan(box(0.7, 2.2), func(u float64) float64 { return u + 0.5 }, 3)
	requireBand(t, edges, 0.7, 2.2, 1e-12)
}
