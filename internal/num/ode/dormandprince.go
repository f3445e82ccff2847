package ode

// The tableau of Dormand and Prince (1980). The last row is the solution, so
// the last stage of one step is the first of the next.
var (
	dpNodes = [7]float64{0, 1. / 5, 3. / 10, 4. / 5, 8. / 9, 1, 1}
	dpRows  = [7][6]float64{
		{},
		{1. / 5},
		{3. / 40, 9. / 40},
		{44. / 45, -56. / 15, 32. / 9},
		{19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
		{9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
		{35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84},
	}
	dpErrors = [7]float64{71. / 57600, 0, -71. / 16695, 71. / 1920, -17253. / 339200, 22. / 525, -1. / 40}
)

type dormandPrince struct {
	stages [7][]float64
	primed bool // stages[0] holds F at the current point
}

func newDormandPrince(n int) (d dormandPrince) {
	for i := range d.stages {
		d.stages[i] = make([]float64, n)
	}
	return d
}

// step sets s.next and s.errors for a step of size h.
func (d *dormandPrince) step(s *Solver, h float64) error {
	if !d.primed {
		if err := s.f(s.T, s.Y, d.stages[0]); err != nil {
			return err
		}
		d.primed = true
	}
	for k := 1; k < len(d.stages); k++ {
		d.blend(s.next, dpRows[k][:k], dpNodes[k])
		for i, y := range s.Y {
			s.next[i] = y + h*s.next[i]
		}
		if err := s.f(s.T+dpNodes[k]*h, s.next, d.stages[k]); err != nil {
			return err
		}
	}
	d.blend(s.errors, dpErrors[:], 0)
	for i := range s.errors {
		s.errors[i] *= h
	}
	return nil
}

// blend sets dst to Σ weightₖ stageₖ. Working from the weights'
// known total makes it exact when the derivative is constant.
func (d *dormandPrince) blend(dst, weights []float64, total float64) {
	first := d.stages[0][:len(dst)]
	clear(dst)
	for k, w := range weights[1:] {
		for i, slope := range d.stages[k+1][:len(dst)] {
			dst[i] += w * (slope - first[i])
		}
	}
	for i, slope := range first {
		dst[i] += total * slope
	}
}

func (d *dormandPrince) accept() { d.stages[0], d.stages[6] = d.stages[6], d.stages[0] }
