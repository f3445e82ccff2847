// Package search finds the best values of a few parameters whose scale is unknown.
//
// [Scan] needs no derivatives, so it suits noisy values. [Minimize] adds descents and a
// constraint, for smooth ones. Both try a range on a fixed ladder of values, so that
// widening a range adds trials and does not thin them out.
package search

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Parameter is a name with a list of values, or with a range.
type Parameter struct {
	Name   string
	Values []float64 // in increasing order
	Range  bool      // it may be anything between its two Values
	// Open marks a positive range that is only a first guess. It is extended while an end is best.
	Open bool
}

// Between returns a parameter that may be anything from lo to hi.
func Between(name string, lo, hi float64) Parameter {
	return Parameter{Name: name, Values: []float64{lo, hi}, Range: true}
}

// AtEdge reports whether x is an end of a closed range, or of a list of three or more.
func (p Parameter) AtEdge(x float64) bool {
	hasEdges := p.Range && !p.Open || len(p.Values) > 2
	return hasEdges && (x == p.Values[0] || x == p.Values[len(p.Values)-1])
}

// reach is the most by which an open range is extended, and by which 0 is approached beyond the ladder.
const reach = 1e12

// bounds returns the least and the greatest value that a range may take.
func (p Parameter) bounds() (lo, hi float64) {
	if p.Open {
		return p.Values[0] / reach, p.Values[1] * reach
	}
	return p.Values[0], p.Values[1]
}

// sizes returns the least and the greatest magnitude on the ladder of a range.
func (p Parameter) sizes() (least, most float64) {
	lo, hi := p.Values[0], p.Values[1]
	most = max(-lo, hi)
	if lo <= 0 && 0 <= hi {
		return 1e-3 * min(most, 1), most
	}
	return max(lo, -hi), most
}

// ladder returns the ends of a range, and 0 and the numbers ±1, ±2 and ±5 times a power
// of ten between them. A range that holds few of these gets more in between.
func (p Parameter) ladder() []float64 {
	const fewest = 8
	least, most := p.sizes()
	rungs := []float64{0}
	for e := int(math.Floor(math.Log10(least))); math.Pow10(e) < most; e++ {
		for _, digit := range []float64{1, 2, 5} {
			x := digit * math.Pow10(e)
			x = Shorten(x, x/100)
			rungs = append(rungs, x, -x)
		}
	}
	rungs = slices.DeleteFunc(rungs, func(x float64) bool { return !(p.Values[0] < x && x < p.Values[1]) })
	rungs = append(rungs, p.Values...)
	if p.Open { // A plateau far outside the guess may beat a minimum inside it.
		rungs = append(rungs, Shorten(least/1e3, least/1e4), Shorten(most*1e3, most*1e2))
	}
	slices.Sort(rungs)
	for len(rungs) < fewest {
		for i := range len(rungs) - 1 {
			rungs = append(rungs, middle(rungs[i], rungs[i+1]))
		}
		slices.Sort(rungs)
	}
	return slices.Compact(rungs)
}

// middle returns a number with few digits between a and b: near their geometric mean,
// or a decade nearer to 0 if one of them is 0.
func middle(a, b float64) float64 {
	x := (a + b) / 10
	if a != 0 && b != 0 {
		x = math.Copysign(math.Sqrt(math.Abs(a))*math.Sqrt(math.Abs(b)), a)
	}
	return Shorten(x, min(x-a, b-x)/4)
}

// Shorten returns the number with the fewest digits within slack of x, so that a user can retype it.
func Shorten(x, slack float64) float64 {
	if math.Abs(x) <= slack {
		return 0
	}
	for digits := 1; digits < 17; digits++ {
		short, err := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
		if err == nil && math.Abs(short-x) <= slack {
			return short
		}
	}
	return x
}

// axis maps [0, 1] to [lo, hi], linearly within a unit of 0 and logarithmically beyond.
type axis struct{ lo, hi, unit float64 }

// axis returns that of the whole range.
func (p Parameter) axis() axis {
	least, _ := p.sizes()
	return axis{p.Values[0], p.Values[1], least}
}

// near returns the axis of the part of a range that lies within a factor of about 30 of x.
func (p Parameter) near(x float64) axis {
	const width = 3.5
	_, most := p.sizes()
	unit := min(most, 1) / 30
	if x != 0 {
		unit = math.Abs(x) / 10
	}
	lo, hi := p.bounds()
	centre := math.Asinh(x / unit)
	return axis{max(lo, unit*math.Sinh(centre-width)), min(hi, unit*math.Sinh(centre+width)), unit}
}

func (a axis) ends() (lo, hi float64) { return math.Asinh(a.lo / a.unit), math.Asinh(a.hi / a.unit) }

func (a axis) at(u float64) float64 {
	switch {
	case u <= 0:
		return a.lo
	case u >= 1:
		return a.hi
	}
	lo, hi := a.ends()
	return a.unit * math.Sinh(lo+u*(hi-lo))
}

// share is the inverse of at.
func (a axis) share(x float64) float64 {
	lo, hi := a.ends()
	return (math.Asinh(x/a.unit) - lo) / (hi - lo)
}

// rounded returns a value with few digits that lies within slack of u along the axis.
func (a axis) rounded(u, slack float64) float64 {
	x := a.at(u)
	return Shorten(x, min(a.at(u+slack)-x, x-a.at(u-slack)))
}

// combinations returns every choice of values from the lists, the last varying fastest.
// A range counts as the value in it that is nearest to 1.
func combinations(parameters []Parameter) [][]float64 {
	choices := [][]float64{nil}
	for _, p := range parameters {
		values := p.Values
		if p.Range {
			values = []float64{min(max(1, values[0]), values[1])}
		}
		var longer [][]float64
		for _, choice := range choices {
			for _, value := range values {
				longer = append(longer, append(slices.Clone(choice), value))
			}
		}
		choices = longer
	}
	return choices
}

// ranges returns the indices of the parameters that are ranges.
func ranges(parameters []Parameter) (indices []int) {
	for i, p := range parameters {
		if p.Range {
			indices = append(indices, i)
		}
	}
	return indices
}

// Size returns roughly how many points a [Scan] with a step of 0.1 tries.
func Size(parameters []Parameter) int {
	const refinements = 15
	lists, lines := 1, 0
	for _, p := range parameters {
		if p.Range {
			lines += len(p.ladder()) + refinements
		} else {
			lists *= len(p.Values)
		}
	}
	if len(ranges(parameters)) > 1 {
		lines *= sweeps
	}
	return lists * max(lines, 1)
}

// Assignments returns the values with their names, as in "a = 1; b = 2".
func Assignments(parameters []Parameter, values []float64) string {
	var assignments []string
	for i, p := range parameters {
		assignments = append(assignments, fmt.Sprintf("%s = %g", p.Name, values[i]))
	}
	return strings.Join(assignments, "; ")
}

// First returns the first value of each parameter.
func First(parameters []Parameter) (x []float64) {
	for _, p := range parameters {
		x = append(x, p.Values[0])
	}
	return x
}
