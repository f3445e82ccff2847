package margin

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
)

// Spectrum holds the coordinates that anisotropic inputs add to the axes, and their rates.
//
// In the metric of C the student is m β + Perp n, with unit vectors at right angles. The
// shape of n is, for each group, its component x along the teacher's part there and its
// remaining square π. Unlike the groups' own overlaps, these keep their digits as θ → 0.
// They follow the axes as x₁, π₁, x₂, π₂, … and satisfy Σ βx = 0 and Σ (x² + π) = 1.
//
// The zero value stands for isotropic inputs, and adds no coordinate.
type Spectrum struct {
	groups  []group
	teacher float64 // βᵀCβ = Σ vβ²
	trace   float64 // Σ f v²
	ratio   float64 // of the largest variance to the least
}

type group struct {
	v, beta float64 // the variance, and the length √(f v B) of the teacher's part
	power   float64 // f v
}

// NewSpectrum needs a valid spectrum.
func NewSpectrum(spectrum model.Spectrum) *Spectrum {
	s := new(Spectrum)
	least, most := math.Inf(1), 0.0
	for _, g := range spectrum.Normalised() {
		power := g.Share * g.Variance
		s.groups = append(s.groups, group{g.Variance, math.Sqrt(power * g.Teacher), power})
		s.teacher += g.Variance * power * g.Teacher
		s.trace += g.Variance * power
		least, most = min(least, g.Variance), max(most, g.Variance)
	}
	s.ratio = most / least
	return s
}

// Size returns the number of coordinates, with the axes.
func (s *Spectrum) Size() int { return Axes + 2*len(s.groups) }

// AppendStart appends the shape at t = 0.
func (s *Spectrum) AppendStart(y []float64) []float64 {
	var total float64
	for _, g := range s.groups {
		total += g.power
	}
	for _, g := range s.groups {
		y = append(y, 0, g.power/total)
	}
	return y
}

// Sums holds the four sums through which alone the groups are coupled.
type Sums [4]float64

const (
	mixed  = iota // βᵀCn = Σ vβx
	own           // nᵀCn = Σ v(x² + π)
	length        // Σ (x² + π), which is 1 but for the integrator's error
	lean          // Σ βx, which is likewise 0
)

// Sums returns those of the coordinates y.
func (s *Spectrum) Sums(y []float64) (sums Sums) {
	for j, g := range s.groups {
		x, pi := y[Axes+2*j], y[Axes+2*j+1]
		sums[mixed] += g.v * g.beta * x
		sums[own] += g.v * (x*x + pi)
		sums[length] += x*x + pi
		sums[lean] += g.beta * x
	}
	return sums
}

// SetTolerances sets those of the shape. A group counts for more, the larger its variance.
func (s *Spectrum) SetTolerances(dst, y []float64, tol float64) {
	mean := math.Abs(s.Sums(y)[own])
	for j, g := range s.groups {
		weight := min(mean/g.v, 1)
		dst[Axes+2*j], dst[Axes+2*j+1] = tol*math.Sqrt(weight), tol*weight
	}
}

// push holds the mean step along β and along n, over Perp, and its mean square, over Perp².
type push struct{ teacher, across, square float64 }

func (s *Student) push(m Moments) push {
	radial := m.Outward - m.Inward
	return push{radial*s.Cot + m.Tangential, radial - m.Tangential*s.Cot, m.Square * s.Cosec * s.Cosec}
}

// stretch returns the part of d ln Perp/dt that is of first order in the step.
func (p push) stretch(sums Sums) float64 {
	return (p.teacher*sums[mixed] + p.across*sums[own]) / sums[length]
}

// axes returns the changes along [Angle] and [Norm] when m grows by gain·Perp, and Perp by growth·Perp.
func (s *Student) axes(gain, growth float64) (angle, norm float64) {
	sin := 1 / s.Cosec
	return sin * (s.Cot*growth - gain), 2 * sin * sin * (s.Cot*gain + growth)
}

// Drift is [Student.Drift] for the spectrum: it sets the rates of [Angle], [Norm] and the shape.
// The sums that are constant enter so that an error in them dies away.
func (s *Spectrum) Drift(rates []float64, student *Student, m Moments, y []float64, sums Sums) {
	if s.groups == nil {
		rates[Angle], rates[Norm] = student.Drift(m)
		return
	}
	p := student.push(m)
	stretch := p.stretch(sums)
	growth := stretch + p.square*s.trace/2
	rates[Angle], rates[Norm] = student.axes(p.teacher*s.teacher+p.across*sums[mixed], growth)
	for j, g := range s.groups {
		x, pi, damping := y[Axes+2*j], y[Axes+2*j+1], g.v*p.across-growth
		rates[Axes+2*j] = damping*x + g.beta*(p.teacher*(g.v-s.teacher)-p.across*sums[mixed]+stretch*sums[lean])
		rates[Axes+2*j+1] = 2*damping*pi + g.power*g.v*p.square
	}
}

// Cancellation returns the factor by which the terms of [Spectrum.Drift] at time t exceed the slowest change
// that they add up to. A step loses that factor of its precision, however short it is.
func (s *Spectrum) Cancellation(student *Student, m Moments, y []float64, t float64) float64 {
	p, sums := student.push(m), s.Sums(y)
	fastest := math.Abs(p.stretch(sums)) + p.square*s.trace + math.Abs(p.teacher)*s.teacher/student.Cosec
	return min(t*fastest, s.ratio)
}

// Linearise sets the parts of a Jacobian that belong to the shape, whose hubs are the [Sums].
func (s *Spectrum) Linearise(dst *ode.Jacobian, student *Student, m Moments, y []float64) {
	p, sums := student.push(m), s.Sums(y)
	stretch := p.stretch(sums)
	// By each sum, the derivatives of the stretch, of the rate of m over Perp, and of what multiplies β in that of x.
	for k, by := range [len(sums)]struct{ stretch, gain, shift float64 }{
		mixed:  {p.teacher / sums[length], p.across, -p.across},
		own:    {p.across / sums[length], 0, 0},
		length: {-stretch / sums[length], 0, 0},
		lean:   {0, 0, stretch},
	} {
		column := dst.Columns[dst.Leading()+k]
		column[Angle], column[Norm] = student.axes(by.gain, by.stretch)
		for j, g := range s.groups {
			column[Axes+2*j] = g.beta*(by.shift+by.stretch*sums[lean]) - by.stretch*y[Axes+2*j]
			column[Axes+2*j+1] = -2 * by.stretch * y[Axes+2*j+1]
		}
	}
	for j, g := range s.groups {
		x, pi := Axes+2*j, Axes+2*j+1
		dst.Diagonal[x] = g.v*p.across - stretch - p.square*s.trace/2
		dst.Diagonal[pi] = 2 * dst.Diagonal[x]
		dst.Rows[mixed][x], dst.Rows[lean][x] = g.v*g.beta, g.beta
		dst.Rows[own][x], dst.Rows[own][pi] = 2*g.v*y[x], g.v
		dst.Rows[length][x], dst.Rows[length][pi] = 2*y[x], 1
	}
}

// Scatter adds the covariance of a step that comes from the sample's part ζ at right angles to both β and n.
// Neither the label nor the margin sees ζ, but the weights move by Cζ, which has a part in that plane.
//
// In units of Perp the move is c·Cζ, where c has the mean square push.square and ζ has the covariance
// Π = I − ββᵀ − nnᵀ. In group j it moves xⱼ by vⱼζⱼ and πⱼ by 2vⱼ√πⱼ ζ′ⱼ, where ζⱼ and ζ′ⱼ are the two
// components of ζ there: call that Bζ. It also moves m by the gain (Cβ)·ζ and Perp by the growth (Cn)·ζ,
// and each of those two changes the axes and, as n is made a unit vector again, the shape. So the step is
//
//	c (Bζ + gain·byGain + growth·byGrowth),
//
// whose covariance is BΠBᵀ = B² − (Bβ)(Bβ)ᵀ − (Bn)(Bn)ᵀ, and the terms in byGain and byGrowth.
func (s *Spectrum) Scatter(dst numeric.Triangle, student *Student, m Moments, y []float64) {
	square, sums := student.push(m).square, s.Sums(y)
	vector := func() []float64 { return make([]float64, s.Size()) }
	alongTeacher, alongOwn := vector(), vector() // Bβ and Bn
	withGain, withGrowth := vector(), vector()   // the covariance of Bζ with the gain and with the growth
	byGain, byGrowth := vector(), vector()       // what those two do to the coordinates
	byGain[Angle], byGain[Norm] = student.axes(1, 0)
	byGrowth[Angle], byGrowth[Norm] = student.axes(0, 1)
	var gains, both, growths float64 // the covariance of those two
	for j, g := range s.groups {
		i, x, pi := Axes+2*j, y[Axes+2*j], y[Axes+2*j+1]
		// ΠCβ and ΠCn. In the second coordinate they lack a factor √π.
		gain, gainRest := (g.v-s.teacher)*g.beta-sums[mixed]*x, -sums[mixed]
		growth, growthRest := (g.v-sums[own])*x-sums[mixed]*g.beta, g.v-sums[own]
		gains += gain*gain + pi*gainRest*gainRest
		both += gain*growth + pi*gainRest*growthRest
		growths += growth*growth + pi*growthRest*growthRest

		dst.Add(i, i, square*g.v*g.v)
		dst.Add(i+1, i+1, square*4*g.v*g.v*pi)
		alongTeacher[i], alongOwn[i], alongOwn[i+1] = g.v*g.beta, g.v*x, 2*g.v*pi
		withGain[i], withGain[i+1] = g.v*gain, 2*g.v*pi*gainRest
		withGrowth[i], withGrowth[i+1] = g.v*growth, 2*g.v*pi*growthRest
		byGain[i], byGrowth[i], byGrowth[i+1] = -g.beta, -x, -2*pi
	}
	for i := range withGain {
		withGain[i] += gains/2*byGain[i] + both*byGrowth[i]
		withGrowth[i] += growths / 2 * byGrowth[i]
	}
	dst.AddPair(-square/2, alongTeacher, alongTeacher)
	dst.AddPair(-square/2, alongOwn, alongOwn)
	dst.AddPair(square, withGain, byGain)
	dst.AddPair(square, withGrowth, byGrowth)
}
