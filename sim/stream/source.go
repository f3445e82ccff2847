package stream

import (
	"cmp"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/model"
)

// Source supplies the rows of a comparison. It is a [Data], a [Split] or a [Gaussian].
type Source interface {
	// Shape returns the number of rows in an epoch, and their dimension d.
	Shape() (rows, features int)
	validate() error
	// shuffle returns one random ordering, or one fresh draw, of the rows.
	shuffle(random *rng.Source) feed
	// trainingError and testError return the error of weights that learnt from a feed: by
	// what tuning may see, and on new rows. The second is NaN if there are none.
	trainingError(rows feed, w []float64) float64
	testError(rows feed, w []float64) float64
}

// feed is the rows of one epoch.
type feed struct {
	// next returns row i and its label, ±1. It may use spare to hold the row, and is called in order.
	next    func(i int, spare []float64) (x []float64, label float64)
	teacher []float64 // nil if unknown
	plus    bool      // the class of a [Data] that is called +1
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

// Draw picks this many rows of each class at random, and returns them and the rest, both in their order.
func (d Data) Draw(wanted map[bool]int, seed uint64) (drawn, rest Data) {
	drawn.Features, rest.Features = d.Features, d.Features
	chosen, taken := make([]bool, len(d.Positive)), map[bool]int{}
	for _, i := range rand.New(rng.New(seed)).Perm(len(d.Positive)) {
		taken[d.Positive[i]]++
		chosen[i] = taken[d.Positive[i]] <= wanted[d.Positive[i]]
	}
	for i, class := range d.Positive {
		part := &rest
		if chosen[i] {
			part = &drawn
		}
		part.X, part.Positive = append(part.X, d.row(i)...), append(part.Positive, class)
	}
	return drawn, rest
}

// maxEntry keeps the squared norm of the weights finite after any one update.
const maxEntry = 1e30

func (d Data) validate() error { return d.validateUpTo(maxEntry) }

func (d Data) validateUpTo(largest float64) error {
	rows, features := d.Shape()
	if rows < 1 || features < 1 || len(d.X)%rows != 0 || len(d.X)/rows != features {
		return fail.Invalid("the data need at least one row and one feature, "+
			"and have %d labels, %d features and %d values", rows, features, len(d.X))
	}
	for i, x := range d.X {
		if !(math.Abs(x) <= largest) {
			return fail.Invalid("row %d, feature %d is %g: values must be finite, "+
				"and at most %.0e in size once preprocessed", i/features+1, i%features+1, x, maxEntry)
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
	return feed{plus: plus, next: func(position int, _ []float64) ([]float64, float64) {
		i := order(position)
		if d.Positive[i] == plus {
			return d.row(i), 1
		}
		return d.row(i), -1
	}}
}

func (d Data) trainingError(rows feed, w []float64) float64 {
	wrong := 0
	for i, class := range d.Positive {
		if margin := floats.Dot(w, d.row(i)); margin == 0 || (margin > 0) != (class == rows.plus) {
			wrong++
		}
	}
	return float64(wrong) / float64(len(d.Positive))
}

func (Data) testError(feed, []float64) float64 { return math.NaN() }

// Split is a [Data] to stream, with other rows that serve only to test the final weights.
type Split struct {
	Data
	Test Data
}

func (s Split) validate() error {
	if s.Test.Features != s.Features {
		return fail.Invalid("the test rows have %d features, and the others %d", s.Test.Features, s.Features)
	}
	return cmp.Or(s.Data.validate(), s.Test.validate())
}

func (s Split) testError(rows feed, w []float64) float64 { return s.Test.trainingError(rows, w) }

// Gaussian is the stream of the theory: x ~ N(0, I), labelled by a random
// teacher. Each of its shuffles is a fresh draw. Oracle policies can run on it.
type Gaussian struct {
	D    int // dimension, from 2 to 1e6
	Rows int // at least 1

	Noise model.Noise // in the labels
}

// Shape returns the number of rows in an epoch, and their dimension.
func (g Gaussian) Shape() (rows, features int) { return g.Rows, g.D }

func (g Gaussian) validate() error {
	if g.D < 2 || g.D > 1e6 {
		return fail.Param("d", g.D, "must be from 2 to 1e6")
	}
	if g.Rows < 1 {
		return fail.Param("horizon", float64(g.Rows)/float64(g.D), "must give at least one row, so be at least 1/d")
	}
	return g.Noise.Validate()
}

func (g Gaussian) shuffle(random *rng.Source) feed {
	teacher := make([]float64, g.D)
	random.FillNormal(teacher)
	setLength(teacher, math.Sqrt(float64(g.D)))
	return feed{teacher: teacher, next: func(_ int, x []float64) ([]float64, float64) {
		random.FillNormal(x)
		field := floats.Dot(teacher, x) / math.Sqrt(float64(g.D))
		if g.Noise.Sigma > 0 {
			field += g.Noise.Sigma * random.Normal()
		}
		if g.Noise.Flip > 0 && random.Float64() < g.Noise.Flip {
			field = -field
		}
		return x, math.Copysign(1, field)
	}}
}

// testError is the chance of differing from the teacher, θ/π. It is 1 at w = 0.
func (Gaussian) testError(rows feed, w []float64) float64 {
	if floats.Norm(w, 1) == 0 {
		return 1
	}
	cos := floats.Dot(w, rows.teacher) / floats.Norm(w, 2) / floats.Norm(rows.teacher, 2)
	return math.Acos(min(max(cos, -1), 1)) / math.Pi
}

// trainingError can be the true one, since each shuffle has a teacher of its own.
func (g Gaussian) trainingError(rows feed, w []float64) float64 { return g.testError(rows, w) }

// setLength scales v to this length, unless v is zero.
func setLength(v []float64, length float64) {
	if largest := floats.Norm(v, math.Inf(1)); largest > 0 {
		for i := range v { // First to order 1, so that no square overflows or vanishes.
			v[i] /= largest
		}
		floats.Scale(length/math.Sqrt(floats.Dot(v, v)), v)
	}
}
