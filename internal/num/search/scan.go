package search

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/samplemv"
)

// Trial is a point, with one value for each parameter, and what the function gave there.
type Trial struct {
	X     []float64
	Value float64 // NaN if there is none
}

// sweeps is the most times that each of several ranges is scanned.
const sweeps = 3

// Scan looks for the least value of f, which takes a batch of points and gives NaN for
// one that has no value. It returns all its trials, best first.
//
// Lists are tried in full. A range is tried on its ladder, and then bisected beside its
// lowest minima until neighbours differ by the relative step. Several ranges are first
// sampled together, and then scanned in turn through the best point.
func Scan(parameters []Parameter, step float64, f func(points [][]float64) ([]float64, error)) ([]Trial, error) {
	s := scanner{parameters: parameters, step: step, f: f, known: map[string]float64{}}
	choices := combinations(parameters)
	if ranges(parameters) == nil {
		_, err := s.try(choices)
		return ranked(s.trials), err
	}
	for _, choice := range choices {
		if err := s.scan(choice); err != nil {
			return nil, err
		}
	}
	return ranked(s.trials), nil
}

type scanner struct {
	parameters []Parameter
	step       float64
	f          func(points [][]float64) ([]float64, error)
	known      map[string]float64
	trials     []Trial
}

// try returns the trials at these points, and calls f only for new ones.
func (s *scanner) try(points [][]float64) ([]Trial, error) {
	var fresh [][]float64
	for _, x := range points {
		if _, known := s.known[fmt.Sprint(x)]; !known {
			s.known[fmt.Sprint(x)] = math.NaN()
			fresh = append(fresh, x)
		}
	}
	if fresh != nil {
		values, err := s.f(fresh)
		if err != nil {
			return nil, err
		}
		for i, x := range fresh {
			s.known[fmt.Sprint(x)] = values[i]
			s.trials = append(s.trials, Trial{x, values[i]})
		}
	}
	trials := make([]Trial, len(points))
	for i, x := range points {
		trials[i] = Trial{x, s.known[fmt.Sprint(x)]}
	}
	return trials, nil
}

// scan varies the ranges of a point.
func (s *scanner) scan(x []float64) error {
	const worthASweep = 1e-3 // relative gain
	free := ranges(s.parameters)
	if len(free) == 1 {
		_, err := s.line(x, free[0])
		return err
	}
	trials, err := s.try(scatter(s.parameters, x))
	if err != nil {
		return err
	}
	best := ranked(trials)[0]
	for range sweeps {
		before := best.Value
		for _, i := range free {
			if best, err = s.line(best.X, i); err != nil {
				return err
			}
		}
		if before-best.Value <= worthASweep*math.Abs(before) {
			break
		}
	}
	return nil
}

// scatter returns x, and points whose ranges follow a Halton sequence: more of them for wider ranges.
func scatter(parameters []Parameter, x []float64) [][]float64 {
	const perRung, most = 2, 400
	free, count := ranges(parameters), 0
	for _, i := range free {
		count += perRung * len(parameters[i].ladder())
	}
	shares := mat.NewDense(min(count, most), len(free), nil)
	uniform := distmv.NewUnitUniform(len(free), nil)
	samplemv.Halton{Kind: samplemv.Owen, Q: uniform, Src: rand.NewPCG(1, 1)}.Sample(shares)
	points := [][]float64{x}
	for row := range min(count, most) {
		point := slices.Clone(x)
		for k, i := range free {
			point[i] = parameters[i].axis().rounded(shares.At(row, k), 0.005)
		}
		points = append(points, point)
	}
	return points
}

// line returns the best trial on the line through x along parameter i.
func (s *scanner) line(x []float64, i int) (Trial, error) {
	p := s.parameters[i]
	tried := map[float64]Trial{}
	var line []Trial
	for next := append(p.ladder(), x[i]); next != nil; next = s.refine(line, i) {
		points := make([][]float64, len(next))
		for k, value := range next {
			points[k] = slices.Clone(x)
			points[k][i] = value
		}
		trials, err := s.try(points)
		if err != nil {
			return Trial{}, err
		}
		for _, trial := range trials {
			tried[trial.X[i]] = trial
		}
		line = slices.SortedFunc(maps.Values(tried), func(a, b Trial) int { return cmp.Compare(a.X[i], b.X[i]) })
	}
	return ranked(line)[0], nil
}

// refine returns the values of parameter i to try next, given a line in increasing order.
func (s *scanner) refine(line []Trial, i int) (next []float64) {
	const mostMinima = 3
	p, last := s.parameters[i], len(line)-1
	lo, hi := p.bounds()
	nearest, _ := p.sizes()
	minima := localMinima(line)
	for rank, k := range minima[:min(len(minima), mostMinima)] {
		step := s.step
		if rank == 0 && (flat(line, k, k-1) || flat(line, k, k+1)) {
			step /= 16 // Nothing beats the plateau yet, but a narrow valley may lie at its foot.
		}
		for _, j := range []int{k - 1, k + 1} {
			if j < 0 || j > last || flat(line, k, j) {
				continue
			}
			a, b := line[min(j, k)].X[i], line[max(j, k)].X[i]
			x := middle(a, b)
			if b-a > step*min(max(-a, b), hi-lo) && a < x && x < b && math.Abs(x) > nearest/reach {
				next = append(next, x)
			}
		}
	}
	// An open range grows at an end that is a minimum, or at both ends if all is level.
	if x := line[0].X[i] / 10; p.Open && x > lo && (minima == nil || slices.Contains(minima, 0)) {
		next = append(next, Shorten(x, x/10))
	}
	if x := line[last].X[i] * 10; p.Open && x < hi && (minima == nil || slices.Contains(minima, last)) {
		next = append(next, Shorten(x, x/10))
	}
	return next
}

// localMinima returns, lowest first, the trials that lie below one neighbour and not above
// the other. The end of a plateau can be one.
func localMinima(line []Trial) (minima []int) {
	below := func(k, j int) bool {
		return 0 <= j && j < len(line) && clearlyLess(line[k].Value, line[j].Value)
	}
	for k := range line {
		above := k > 0 && below(k-1, k) || k+1 < len(line) && below(k+1, k)
		if !above && (below(k, k-1) || below(k, k+1)) {
			minima = append(minima, k)
		}
	}
	slices.SortStableFunc(minima, func(k, j int) int { return compare(line[k], line[j]) })
	return minima
}

// flat reports whether trial j exists and has the value of trial k.
func flat(line []Trial, k, j int) bool {
	return 0 <= j && j < len(line) && same(line[k].Value, line[j].Value)
}

// same reports whether two values agree to the seven digits that a function is trusted to have.
func same(a, b float64) bool { return math.Abs(a-b) <= 1e-7*math.Abs(a) }

// clearlyLess reports whether a is less than b in those digits. NaN counts as the greatest value.
func clearlyLess(a, b float64) bool { return cmp.Less(-b, -a) && !same(a, b) }

// compare orders trials by value, with NaN last.
func compare(a, b Trial) int { return cmp.Compare(-b.Value, -a.Value) }

func ranked(trials []Trial) []Trial { return slices.SortedStableFunc(slices.Values(trials), compare) }
