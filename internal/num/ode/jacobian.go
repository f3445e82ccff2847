package ode

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Jacobian is ∂F/∂y for a system whose components are coupled through a few hubs: some
// leading components, and some functions of them all. An implicit step then costs time
// linear in the number of components. In a dense system every component is a hub.
type Jacobian struct {
	// Columns holds ∂F/∂hub: first for the leading components, and then for each of the Rows.
	Columns [][]float64
	// Rows holds the gradient of each hub that is a function.
	Rows [][]float64
	// Diagonal holds ∂Fᵢ/∂yᵢ with the hubs held fixed. It is 0 for a leading component.
	Diagonal []float64

	entries []float64 // the memory of all three
}

// Reset makes j the zero Jacobian of n components with these hubs, and reuses its memory.
func (j *Jacobian) Reset(n, leading, functions int) {
	if len(j.Diagonal) != n || len(j.Rows) != functions || j.Leading() != leading {
		j.entries = make([]float64, n*(leading+2*functions+1))
		all := slices.Collect(slices.Chunk(j.entries, n))
		j.Diagonal, j.Rows, j.Columns = all[0], all[1:1+functions], all[1+functions:]
	}
	clear(j.entries)
}

// Leading returns the number of components that are hubs.
func (j *Jacobian) Leading() int { return len(j.Columns) - len(j.Rows) }

// Times returns the product with a vector.
func (j *Jacobian) Times(v []float64) []float64 {
	product := floats.MulTo(make([]float64, len(v)), j.Diagonal, v)
	for k, column := range j.Columns[:j.Leading()] {
		floats.AddScaled(product, v[k], column)
	}
	for k, row := range j.Rows {
		floats.AddScaled(product, floats.Dot(row, v), j.Columns[j.Leading()+k])
	}
	return product
}

// blend sets each part of j to that share of the way from a to b.
func (j *Jacobian) blend(a, b *Jacobian, share float64) {
	j.Reset(len(a.Diagonal), a.Leading(), len(a.Rows))
	floats.AddScaled(floats.ScaleTo(j.entries, 1-share, a.entries), share, b.entries)
}

// jacobian asks the system, or else takes forward differences.
func (s *Solver) jacobian(t float64, y []float64, dst *Jacobian) error {
	if s.system.Jacobian != nil {
		return s.system.Jacobian(s.inside(t), y, dst)
	}
	dst.Reset(len(y), len(y), 0)
	base, moved := make([]float64, len(y)), slices.Clone(y)
	if err := s.f(t, y, base); err != nil {
		return err
	}
	// The leading components come last, so that an F which caches its work on them can reuse it for the others.
	for j, column := range slices.Backward(dst.Columns) {
		shift := max(1e-7*math.Abs(y[j]), 1e3*s.scale[j])
		moved[j] = y[j] + shift
		if err := s.f(t, moved, column); err != nil {
			return err
		}
		moved[j] = y[j]
		floats.Sub(column, base)
		floats.Scale(1/shift, column)
	}
	return nil
}

// block has one row and one column for each stage.
type block = [stages][stages]float64

// newton solves the linear system of a collocation step, zₖ − h Σⱼ aₖⱼ Jⱼ zⱼ = rₖ. It
// eliminates each component's own stages, which leaves a dense system for those of the hubs.
type newton struct {
	jacobians [stages]Jacobian
	inverse   []block   // for each component, (I − h a diag(Diagonal))⁻¹
	response  []block   // that, times h a
	units     []float64 // of the hubs: their tolerances, which keep the dense system well scaled
	dense     mat.LU
}

// eachPart calls use with every component that a hub depends on at a stage, and the derivative.
func (w *newton) eachPart(stage, hub int, use func(i int, slope float64)) {
	j := &w.jacobians[stage]
	if hub < j.Leading() {
		use(hub, 1/w.units[hub])
		return
	}
	for i, slope := range j.Rows[hub-j.Leading()] {
		use(i, slope/w.units[hub])
	}
}

func (w *newton) factorize(h float64, scale []float64) {
	first := &w.jacobians[0]
	w.units = append(w.units[:0], scale[:first.Leading()]...)
	for _, row := range first.Rows {
		unit := math.SmallestNonzeroFloat64
		for i, slope := range row {
			unit += math.Abs(slope) * scale[i]
		}
		w.units = append(w.units, unit)
	}
	w.inverse, w.response = w.inverse[:0], w.response[:0]
	for i := range scale {
		var own, inverse, response block
		for k := range stages {
			for j, a := range radauRows[k] {
				own[k][j], response[k][j] = -h*a*w.jacobians[j].Diagonal[i], h*a
			}
			own[k][k]++
			inverse[k][k] = 1
		}
		divide(&own, &inverse, &response)
		w.inverse, w.response = append(w.inverse, inverse), append(w.response, response)
	}
	hubs := len(w.units)
	dense := mat.NewDense(stages*hubs, stages*hubs, nil)
	for r := range stages * hubs {
		row := dense.RawRowView(r)
		row[r] = 1
		w.eachPart(r/hubs, r%hubs, func(i int, slope float64) {
			for j, response := range w.response[i][r/hubs] {
				for hub, column := range w.jacobians[j].Columns {
					row[j*hubs+hub] -= slope * response * column[i] * w.units[hub]
				}
			}
		})
	}
	w.dense.Factorize(dense)
}

// divide multiplies two blocks by the inverse of m, which it spoils. A pivot
// that is too small only fails Newton's iteration, and so shortens the step.
func divide(m, a, b *block) {
	for k := range stages {
		for i := range stages {
			factor := m[i][k] / m[k][k]
			if i == k || factor == 0 {
				continue
			}
			for j := range stages {
				m[i][j], a[i][j], b[i][j] = m[i][j]-factor*m[k][j], a[i][j]-factor*a[k][j], b[i][j]-factor*b[k][j]
			}
		}
	}
	for k := range stages {
		floats.Scale(1/m[k][k], a[k][:])
		floats.Scale(1/m[k][k], b[k][:])
	}
}

// solve replaces r, which holds one stage after another, by z.
func (w *newton) solve(r []float64) {
	n, hubs := len(w.inverse), len(w.units)
	add := func(i int, b *block, v *[stages]float64) {
		for k := range stages {
			for j, x := range v {
				r[k*n+i] += b[k][j] * x
			}
		}
	}
	for i := range n {
		var own [stages]float64
		for k := range stages {
			own[k], r[k*n+i] = r[k*n+i], 0
		}
		add(i, &w.inverse[i], &own)
	}
	at := make([]float64, stages*hubs)
	for row := range at {
		w.eachPart(row/hubs, row%hubs, func(i int, slope float64) { at[row] += slope * r[row/hubs*n+i] })
	}
	// A stiff system is ill conditioned by nature. The iteration itself shows whether that harms.
	vector := mat.NewVecDense(len(at), at)
	_ = w.dense.SolveVecTo(vector, false, vector)
	for row := range at {
		at[row] *= w.units[row%hubs]
	}
	for i := range n {
		var push [stages]float64
		for k := range stages {
			if i < w.jacobians[k].Leading() {
				r[k*n+i] = at[k*hubs+i]
				continue
			}
			for hub, column := range w.jacobians[k].Columns {
				push[k] += column[i] * at[k*hubs+hub]
			}
		}
		add(i, &w.response[i], &push)
	}
}
