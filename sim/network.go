package sim

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/twolayer/network"
	"github.com/margincheck/margincheck/model"
)

// fitsNetwork reports options that a problem's network cannot go with.
func fitsNetwork(p model.Problem, o Options) error {
	const maxWeights = 5e7
	switch n := p.Network; {
	case n == nil:
	case !covers(withNetwork, p):
		return p.Only("the simulator of a network", withNetwork)
	case o.D < n.Units()+2:
		return fail.Param("d", o.D, "must be at least %d, the number of units plus 2", n.Units()+2)
	case !o.gaussian():
		return fail.Param("inputs", o.Inputs, "a network is simulated on Gaussian inputs only")
	case o.Engine == Vector && float64(o.D)*float64(n.Units()) > maxWeights:
		return fail.Param("d", o.D, "the vector engine holds at most %.0e weights; use the reduced engine", maxWeights)
	}
	return nil
}

func networkPlan(n *model.Network, o Options) Plan {
	units, steps := float64(n.Units()), o.horizon()*float64(o.D)
	stepWork := 8*units + units*units
	testWork := stepWork * float64(len(o.Times)*testSamples(n.Units(), o.D))
	if o.Engine == Vector {
		return Plan{Engine: Vector, Work: o.work(steps*stepWork*(2+float64(o.D)/50) + testWork)}
	}
	return Plan{Engine: Reduced, Work: o.work(steps*stepWork + testWork)}
}

// twoLayer is what the two chains of a network share: its order parameters, from which come the
// test error and the decisions of the myopic oracle.
type twoLayer struct {
	*learner
	head network.Head
	h    []float64 // the preactivations of the present sample

	overlaps []float64   // m
	columns  [][]float64 // of the lower triangular L, with LLᵀ = Ω − mmᵀ
	testKey  uint64      // of the run's test samples, so that measuring the error changes no step
	w, white []float64   // scratch for L⁻¹m and L⁻¹h
}

func newTwoLayer(l *learner, engine Engine) chain {
	n := *l.problem.Network
	vector := func() []float64 { return make([]float64, n.Units()) }
	s := &twoLayer{learner: l, head: network.NewHead(n), h: vector(), overlaps: vector(), w: vector(), white: vector()}
	for range n.Units() {
		s.columns = append(s.columns, vector())
	}
	l.testError = s.estimateError
	if policy, ok := l.problem.Policy.(myopic); ok {
		z, _ := policy.MyopicBound()
		l.policy = model.PolicyFunc(func(_ model.State, f float64) float64 {
			return numeric.Indicator(s.confidence(f) < z)
		})
	}
	if engine == Vector {
		net := network.New(n, l.d)
		s.h = net.H
		return &twoLayerVector{s, net, make([]float64, l.d)}
	}
	return &twoLayerReduced{s, rng.NewChiSquare(l.d - n.Units() - 1), vector(), vector()}
}

// start puts the order parameters at the problem's start.
func (s *twoLayer) start() {
	s.testKey = s.source.Uint64()
	s.setOverlaps(*s.problem.Network)
}

func (s *twoLayer) setOverlaps(n model.Network) {
	overlaps, across := n.Start()
	copy(s.overlaps, overlaps.RawVector().Data)
	across.SymRankOne(across, -1, overlaps)
	var factor mat.Cholesky
	if !factor.Factorize(across) { // The runner reports a q that is NaN as a divergence.
		s.state.Norm2 = math.NaN()
		return
	}
	for j, column := range s.columns {
		mat.Row(column, j, factor.RawU())
	}
	s.setState()
}

// setState gives the learner m and q of the vector Σ aₖWₖ.
func (s *twoLayer) setState() {
	readout := s.problem.Network.Readout
	var perp2 float64
	for _, column := range s.columns {
		part := floats.Dot(readout, column)
		perp2 += part * part
	}
	m := floats.Dot(readout, s.overlaps)
	s.state.Overlap, s.state.Perp, s.state.Norm2 = m, math.Sqrt(perp2), m*m+perp2
}

// present sets h = mλ + Ln, for a sample with these coordinates along the teacher and across it, and returns f.
func (s *twoLayer) present(field float64, across []float64) float64 {
	for i, m := range s.overlaps {
		s.h[i] = m * field
	}
	for j, column := range s.columns {
		for i := j; i < len(column); i++ {
			s.h[i] += column[i] * across[j]
		}
	}
	return s.head.Output(s.h)
}

// confidence returns the posterior mean of ŷλ given h, over its standard deviation. With w = L⁻¹m, the
// vector L⁻¹h is wλ plus white noise, so λ has the precision 1 + |w|² and the mean w·L⁻¹h/(1 + |w|²).
func (s *twoLayer) confidence(f float64) float64 {
	w, white := s.w, s.white
	copy(w, s.overlaps)
	copy(white, s.h)
	evidence, precision := 0.0, 1.0
	for j, column := range s.columns {
		w[j] /= column[j]
		white[j] /= column[j]
		for i := j + 1; i < len(column); i++ {
			w[i] -= column[i] * w[j]
			white[i] -= column[i] * white[j]
		}
		evidence, precision = evidence+w[j]*white[j], precision+w[j]*w[j]
	}
	if f > 0 {
		return evidence / math.Sqrt(precision)
	}
	return -evidence / math.Sqrt(precision)
}

// testSamples returns the size of a test. In K + 1 dimensions, a mean over n evenly spread points has a noise of
// about n^(−(K + 2)/(2K + 2)). This n makes that a small share of a run's own spread, which is about d^(−1/2).
func testSamples(units, d int) int {
	return 64 + int(math.Pow(20*float64(d), float64(units+1)/float64(units+2)))
}

// estimateError averages the chance of a wrong prediction over fresh samples. They follow Halton's sequence
// with a random shift, so the mean is unbiased, and less noisy than that of independent samples.
func (s *twoLayer) estimateError() float64 {
	source := rng.New(s.testKey, uint64(s.step))
	bases := [...]int{2, 3, 5, 7, 11, 13, 17, 19, 23} // Further coordinates are independent.
	shifts, z := make([]float64, min(len(s.h)+1, len(bases))), make([]float64, len(s.h)+1)
	for j := range shifts {
		shifts[j] = source.Float64()
	}
	var sum float64
	samples := testSamples(len(s.h), s.d)
	for i := range samples {
		for j, shift := range shifts {
			_, u := math.Modf(shift + radicalInverse(i, bases[j]))
			z[j] = numeric.NormalQuantile(u)
		}
		source.FillNormal(z[len(shifts):])
		sum += numeric.NormalCDF(-s.confidence(s.present(z[0], z[1:])))
	}
	return sum / float64(samples)
}

// radicalInverse mirrors the digits of i about the point.
func radicalInverse(i, base int) float64 {
	mirrored, scale := 0, 1
	for ; i > 0; i /= base {
		mirrored, scale = mirrored*base+i%base, scale*base
	}
	return float64(mirrored) / float64(scale)
}

// twoLayerVector trains a network on d-dimensional vectors. It assumes nothing, so it is the referee.
type twoLayerVector struct {
	*twoLayer
	net *network.Network
	x   []float64
}

// start sets W = [m, L] E and β = E₁, where E has K + 1 random orthogonal rows of length √d.
func (v *twoLayerVector) start() {
	v.twoLayer.start()
	d := float64(v.d)
	basis := append([][]float64{v.net.Teacher}, v.net.Weights...)
	for i, row := range basis {
		v.source.FillNormal(row)
		for range 2 { // At small d, one round can leave rounding errors.
			for _, earlier := range basis[:i] {
				floats.AddScaled(row, -floats.Dot(row, earlier)/d, earlier)
			}
		}
		floats.Scale(math.Sqrt(d)/floats.Norm(row, 2), row)
	}
	for i := len(v.net.Weights) - 1; i >= 0; i-- { // Row i needs only the rows of E up to its own.
		row := v.net.Weights[i]
		floats.Scale(v.columns[i][i], row)
		floats.AddScaled(row, v.overlaps[i], v.net.Teacher)
		for j, earlier := range v.net.Weights[:i] {
			floats.AddScaled(row, v.columns[j][i], earlier)
		}
	}
}

func (v *twoLayerVector) advance(to int64) error {
	for to = min(to, v.step+1+int64(1<<18/(v.d*len(v.h)))); v.step < to; {
		v.source.FillNormal(v.x)
		c, err := v.decide(v.net.Forward(v.x))
		if err != nil {
			return err
		}
		if c != 0 {
			v.net.Learn(v.x, c*float64(v.d))
			v.setOverlaps(v.net.Overlaps())
		}
	}
	return nil
}

// twoLayerReduced is the exact Markov chain of (m, L). A sample enters through its coordinates λ and n,
// along the teacher and along the K directions that the units span across it, and through the squared
// length χ² of its other d − K − 1 coordinates. A step costs O(K²).
type twoLayerReduced struct {
	*twoLayer
	outside      rng.ChiSquare
	across, rest []float64 // n, and scratch for one more column of L
}

func (r *twoLayerReduced) advance(to int64) error {
	for to = min(to, r.step+1+int64(1<<17/(len(r.h)*len(r.h)))); r.step < to; {
		field := r.source.Normal()
		r.source.FillNormal(r.across)
		c, err := r.decide(r.present(field, r.across), field)
		if err != nil {
			return err
		}
		if c != 0 {
			r.update(c, field)
		}
	}
	return nil
}

// update takes the step δ = c·∂f/∂h: m gains δλ, and L becomes the triangular factor of the
// K × (K + 1) matrix [L + δnᵀ, δ√χ²]. Rotating two columns does not change that factor.
func (r *twoLayerReduced) update(c, field float64) {
	gradient, columns, n := r.head.Gradient, r.columns, r.across
	floats.AddScaled(r.overlaps, c*field, gradient)
	for j := len(n) - 1; j > 0; j-- { // Turn n onto the first axis, which fills the diagonal above the main one.
		n[j-1] = rotate(columns[j-1][j-1:], columns[j][j-1:], n[j-1], n[j])
	}
	floats.AddScaled(columns[0], c*n[0], gradient)
	for j := range len(n) - 1 {
		rotate(columns[j][j:], columns[j+1][j:], columns[j][j], columns[j+1][j])
		columns[j+1][j] = 0
	}
	floats.ScaleTo(r.rest, c*math.Sqrt(r.outside.Draw(&r.source)), gradient)
	for j, column := range columns {
		rotate(column[j:], r.rest[j:], column[j], r.rest[j])
	}
	r.setState()
}

// rotate applies to u and v the Givens rotation that takes (x, y) to (length, 0).
func rotate(u, v []float64, x, y float64) (length float64) {
	length = math.Sqrt(x*x + y*y)
	if length == 0 {
		return 0
	}
	cos, sin := x/length, y/length
	for i := range u {
		u[i], v[i] = cos*u[i]+sin*v[i], cos*v[i]-sin*u[i]
	}
	return length
}
