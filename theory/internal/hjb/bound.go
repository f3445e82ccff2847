package hjb

import "context"

// stepsPerProbe is how many steps of one slab may share a minimum. Stability keeps
// steps far shorter than the time in which W changes.
const stepsPerProbe = 5

// shortfall returns −∫ min(∂W/∂t + H, 0) dt. It takes the minimum on the nodes and
// halfway between them, and at the middle of a step, where the errors are largest.
func (s *Solution) shortfall(ctx context.Context) (sum float64, _ error) {
	probes := s.mesh.doubled()
	var stencils [2][]stencil
	for axis, cells := range probes {
		for i := range cells + 1 {
			stencils[axis] = append(stencils[axis], newStencil(s.mesh[axis], float64(i)/float64(max(cells, 1))))
		}
	}
	for rest := s.steps; len(rest) > 0; {
		count := 1
		for count < min(stepsPerProbe, len(rest)) && rest[count].slab == rest[0].slab {
			count++
		}
		step, span := rest[count/2], rest[0].late.t-rest[count-1].early.t
		rest = rest[count:]
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		l := step.at((step.early.t + step.late.t) / 2)
		b, lowest := step.slab.at(l.t), 0.0
		cut := b[diagonal] + b.width()[0]/float64(probes[0]) + b.width()[1]/float64(max(probes[1], 1))
		for k := range probes.nodes() {
			share, index := probes.share(k), probes.index(k)
			if !s.equation.flat && outward[diagonal].dot(b.point(share)) > cut {
				continue
			}
			x, y := &stencils[0][index[0]], &stencils[1][index[1]]
			_, gradient := s.mesh.interpolate(l.values, x, y)
			gradient = gradient.per(b.width())
			hamiltonian, _, err := s.equation.least(l.t, b.point(share), 1, gradient)
			if err != nil {
				return 0, err
			}
			slope, _ := s.mesh.interpolate(l.slopes, x, y)
			lowest = min(lowest, slope-step.speed.point(share).dot(gradient)+hamiltonian)
		}
		sum -= lowest * span
	}
	return sum, nil
}
