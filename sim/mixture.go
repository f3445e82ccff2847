package sim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/model"
)

// fitsMixture reports options that a problem's mixture cannot go with.
func fitsMixture(m *model.Mixture, o Options) error {
	switch {
	case m == nil:
	case o.D%len(m.Variances) != 0:
		return fail.Param("d", o.D, "must be a multiple of the mixture's %d directions, such as %d",
			len(m.Variances), m.Dimension(o.D))
	case !o.gaussian():
		return fail.Param("inputs", o.Inputs, "a mixture has Gaussian inputs")
	}
	return nil
}

func mixturePlan(m *model.Mixture, o Options) Plan {
	steps := o.horizon() * float64(o.D)
	if o.Engine == Vector {
		return Plan{Engine: Vector, Work: o.work(steps) * (2 + float64(o.D)/2)}
	}
	return Plan{Engine: Reduced, Work: o.work(steps) * (2 + float64(len(m.Variances))/2)}
}

// mixed is what the two chains on a mixture share: a student whose coordinates come
// in one stretch for each direction, and the law of its signed margin in each component.
type mixed struct {
	*learner
	*model.Mixture
	copies     int       // r = d/n
	cumulative []float64 // of the weights
	student, z []float64

	centres []float64
	width   float64
}

func newMixed(l *learner, engine Engine) chain {
	m := &mixed{learner: l, Mixture: l.problem.Mixture}
	l.testError = m.chanceOfMistake
	n := len(m.Variances)
	m.copies, m.centres = l.d/n, make([]float64, len(m.Weights))
	m.cumulative = floats.CumSum(make([]float64, len(m.Weights)), m.Weights)
	var deviations []float64
	for _, v := range m.Variances {
		deviations = append(deviations, math.Sqrt(v))
	}
	if engine == Vector {
		m.student, m.z = make([]float64, l.d), make([]float64, l.d)
		return &mixedVector{m, deviations, make([]float64, n)}
	}
	size := n * min(m.copies, 2)
	m.student, m.z = make([]float64, size), make([]float64, size)
	return &mixedReduced{m, slices.Repeat(deviations, size/n), rng.NewChiSquare(max(m.copies-2, 0))}
}

func (m *mixed) component() int {
	last := len(m.cumulative) - 1
	k, _ := slices.BinarySearch(m.cumulative[:last], (1-m.source.Float64())*m.cumulative[last])
	return k
}

// decideSigned decides on a sample with the signed margin h, whose label is a fair coin. It
// lets the student decay, and returns the c of w ← w + c z.
func (m *mixed) decideSigned(h float64) (c float64, err error) {
	y := float64(m.source.Uint64()&2) - 1
	c, err = m.decide(y*h, y)
	if m.keep != 1 {
		floats.Scale(m.keep, m.student)
	}
	return c * y * math.Sqrt(float64(m.d)), err
}

// normalise scales the student to q0.
func (m *mixed) normalise() {
	floats.Scale(math.Sqrt(m.problem.Q0*float64(m.d)/floats.Dot(m.student, m.student)), m.student)
	m.state.Overlap, m.state.Perp = math.NaN(), math.NaN()
}

func (m *mixed) measureNorm() { m.state.Norm2 = floats.Dot(m.student, m.student) / float64(m.d) }

// chanceOfMistake returns that of w·z < 0, from the centres and the width.
func (m *mixed) chanceOfMistake() float64 {
	var sum float64
	for k, centre := range m.centres {
		sum += m.Weights[k] * numeric.NormalCDF(-centre/m.width)
	}
	return sum / m.cumulative[len(m.cumulative)-1]
}

// stride keeps one advance to a few milliseconds.
func (m *mixed) stride(to int64) int64 { return min(to, m.step+1+int64(1<<19/len(m.student))) }

// mixedVector is the process to the letter.
type mixedVector struct {
	*mixed
	deviations []float64 // √v of each direction
	sums       []float64 // of the student over each direction
}

func (v *mixedVector) start() {
	v.source.FillNormal(v.student)
	v.normalise()
	v.observe()
}

func (v *mixedVector) advance(to int64) error {
	defer v.observe()
	share := 1 / math.Sqrt(float64(v.copies))
	for to = v.stride(to); v.step < to; {
		means := v.Means[v.component()]
		v.source.FillNormal(v.z)
		for i, deviation := range v.deviations {
			z := v.z[i*v.copies : (i+1)*v.copies]
			for j := range z {
				z[j] = share*means[i] + deviation*z[j]
			}
		}
		c, err := v.decideSigned(floats.Dot(v.student, v.z) / math.Sqrt(float64(v.d)))
		if err != nil {
			return err
		}
		floats.AddScaled(v.student, c, v.z)
		v.measureNorm()
	}
	return nil
}

// observe sets the law of w·z.
func (v *mixedVector) observe() {
	var variance float64
	for i := range v.sums {
		w := v.student[i*v.copies : (i+1)*v.copies]
		v.sums[i], variance = floats.Sum(w), variance+v.Variances[i]*floats.Dot(w, w)
	}
	for k, means := range v.Means {
		v.centres[k] = floats.Dot(v.sums, means) / math.Sqrt(float64(v.copies))
	}
	v.width = math.Sqrt(variance)
}

// mixedReduced is the exact chain by directions. Rotations among the r copies of one leave
// two numbers of the student: its part along their diagonal, where the means lie, and the
// length of the rest. The student holds all the first, and then, if r > 1, all the second.
// A sample's margin is drawn first, and the rest of it only for a step.
type mixedReduced struct {
	*mixed
	deviations []float64     // √v of each coordinate
	outside    rng.ChiSquare // of the r − 2 other coordinates of a direction
}

func (r *mixedReduced) start() {
	r.source.FillNormal(r.student)
	r.lengthen(func(int) float64 { return 1 })
	r.normalise()
	r.observe()
}

// lengthen adds to the rest of each direction the r − 2 other coordinates of a normal vector with this variance.
func (r *mixedReduced) lengthen(variance func(direction int) float64) {
	rest := r.student[len(r.Variances):]
	for i, b := range rest {
		rest[i] = math.Sqrt(b*b + variance(i)*r.outside.Draw(&r.source))
	}
}

// observe sets the law of w·z.
func (r *mixedReduced) observe() {
	for k, means := range r.Means {
		r.centres[k] = floats.Dot(r.student[:len(means)], means)
	}
	floats.MulTo(r.z, r.student, r.deviations)
	r.width = math.Sqrt(floats.Dot(r.z, r.z))
}

func (r *mixedReduced) advance(to int64) error {
	root := math.Sqrt(float64(r.d))
	for to = r.stride(to); r.step < to; {
		k, x := r.component(), r.source.Normal()
		c, err := r.decideSigned((r.centres[k] + r.width*x) / root)
		if err != nil {
			return err
		}
		if r.keep != 1 {
			floats.Scale(r.keep, r.centres)
			r.width, r.state.Norm2 = r.keep*r.width, r.keep*r.keep*r.state.Norm2
		}
		if c != 0 {
			r.learn(c, k, x)
		}
	}
	return nil
}

// learn adds c z, for a z of component k whose noise has the coordinate x along the margin.
func (r *mixedReduced) learn(c float64, k int, x float64) {
	r.source.FillNormal(r.z)
	var drawn float64
	for i, deviation := range r.deviations {
		drawn += deviation * r.student[i] * r.z[i]
	}
	shift := (x - drawn/r.width) / r.width
	for i, deviation := range r.deviations {
		r.student[i] += c * deviation * (r.z[i] + shift*deviation*r.student[i])
	}
	floats.AddScaled(r.student[:len(r.Variances)], c, r.Means[k])
	r.lengthen(func(i int) float64 { return c * c * r.Variances[i] })
	r.observe()
	r.measureNorm()
}
