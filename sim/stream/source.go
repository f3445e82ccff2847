package stream

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/rng"
)

// Source supplies the rows of a comparison. It is a [Data] or a [Gaussian].
type Source interface {
	// Shape returns the number of rows in a pass, and their dimension d.
	Shape() (rows, features int)
	validate() error
	// shuffle returns one random ordering, or one fresh draw, of the rows.
	shuffle(random *rng.Source) feed
}

// feed is the rows of one pass.
type feed struct {
	// next returns a row and its label, ±1. It may use spare to hold the row.
	next    func(spare []float64) (x []float64, label float64)
	teacher []float64 // nil if unknown
}

// Data is a labelled data set.
type Data struct {
	Features int
	X        []float64 // the rows, one after another
	Positive []bool    // the class of each row; swapping the classes changes no cost
}

// Shape returns the number of rows, and of features.
func (d Data) Shape() (rows, features int) { return len(d.Positive), d.Features }

func (d Data) row(i int) []float64 { return d.X[i*d.Features : (i+1)*d.Features] }

// maxEntry keeps the squared norm of the weights finite after any one update.
const maxEntry = 1e30

func (d Data) validate() error { return d.validateUpTo(maxEntry) }

func (d Data) validateUpTo(largest float64) error {
	rows, features := d.Shape()
	if rows < 1 || features < 1 || len(d.X)%rows != 0 || len(d.X)/rows != features {
		return fail.Invalid("the data need at least one row and one feature, and have %d labels, %d features and %d values",
			rows, features, len(d.X))
	}
	for i, x := range d.X {
		if !(math.Abs(x) <= largest) {
			return fail.Invalid("row %d, feature %d is %g: values must be finite, and at most %.0e in size once preprocessed",
				i/features+1, i%features+1, x, maxEntry)
		}
	}
	return nil
}

func (d Data) shuffle(random *rng.Source) feed {
	order := rand.New(random).Perm(len(d.Positive))
	// The first row's class is called +1, so the names of the classes play no part.
	return d.feed(func(i int) int { return order[i] }, d.Positive[0])
}

func (d Data) feed(order func(position int) int, plus bool) feed {
	position := 0
	return feed{next: func([]float64) ([]float64, float64) {
		i := order(position)
		position++
		if d.Positive[i] == plus {
			return d.row(i), 1
		}
		return d.row(i), -1
	}}
}

// Gaussian is the stream of the theory: x ~ N(0, I), labelled by a random
// teacher. Each of its shuffles is a fresh draw. Oracle policies can run on it.
type Gaussian struct {
	D    int // dimension, from 2 to 1e6
	Rows int // at least 1
}

// Shape returns the number of rows in a pass, and their dimension.
func (g Gaussian) Shape() (rows, features int) { return g.Rows, g.D }

func (g Gaussian) validate() error {
	if g.D < 2 || g.D > 1e6 {
		return fail.Param("d", g.D, "must be from 2 to 1e6")
	}
	if g.Rows < 1 {
		return fail.Param("horizon", float64(g.Rows)/float64(g.D), "must give at least one row, so be at least 1/d")
	}
	return nil
}

func (g Gaussian) shuffle(random *rng.Source) feed {
	teacher := make([]float64, g.D)
	random.FillNormal(teacher)
	setLength(teacher, math.Sqrt(float64(g.D)))
	return feed{teacher: teacher, next: func(x []float64) ([]float64, float64) {
		random.FillNormal(x)
		return x, math.Copysign(1, floats.Dot(teacher, x))
	}}
}

// setLength scales v to this length, unless v is zero.
func setLength(v []float64, length float64) {
	if largest := floats.Norm(v, math.Inf(1)); largest > 0 {
		for i := range v { // First to order 1, so that no square overflows or vanishes.
			v[i] /= largest
		}
		floats.Scale(length/math.Sqrt(floats.Dot(v, v)), v)
	}
}
