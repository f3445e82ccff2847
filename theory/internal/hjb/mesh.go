package hjb

// mesh holds the number of cells along each axis: 0, or at least 5. Node (i, j) has
// the index i + j·(mesh[0] + 1). Places and derivatives are in shares of the box.
type mesh [2]int

func (m mesh) nodes() int    { return (m[0] + 1) * (m[1] + 1) }
func (m mesh) doubled() mesh { return mesh{2 * m[0], 2 * m[1]} }

func (m mesh) index(node int) [2]int { return [2]int{node % (m[0] + 1), node / (m[0] + 1)} }

func (m mesh) share(node int) (share pair) {
	for axis, i := range m.index(node) {
		share[axis] = float64(i) / float64(max(m[axis], 1))
	}
	return share
}

// differences returns the derivative along each axis by seven central points, and the
// sixth difference per share. Past the ends, values are extrapolated by a cubic.
func (m mesh) differences(values []float64, node int) (first, sixth pair) {
	strides := [2]int{1, m[0] + 1}
	for axis, i := range m.index(node) {
		if m[axis] == 0 {
			continue
		}
		var v [7]float64
		lo, hi := max(3-i, 0), min(3+m[axis]-i, 6)
		for k := lo; k <= hi; k++ {
			v[k] = values[node+(k-3)*strides[axis]]
		}
		for k := lo - 1; k >= 0; k-- {
			v[k] = 4*v[k+1] - 6*v[k+2] + 4*v[k+3] - v[k+4]
		}
		for k := hi + 1; k < len(v); k++ {
			v[k] = 4*v[k-1] - 6*v[k-2] + 4*v[k-3] - v[k-4]
		}
		cells := float64(m[axis])
		first[axis] = cells * (45*(v[4]-v[2]) - 9*(v[5]-v[1]) + v[6] - v[0]) / 60
		sixth[axis] = cells * (v[0] + v[6] - 6*(v[1]+v[5]) + 15*(v[2]+v[4]) - 20*v[3])
	}
	return first, sixth
}

// stencil holds the weights of Lagrange's polynomial through the six nearest nodes of one axis.
type stencil struct {
	first, count int
	value, slope [6]float64
}

func newStencil(cells int, share float64) stencil {
	if cells == 0 {
		return stencil{count: 1, value: [6]float64{1}}
	}
	x := min(max(share, 0), 1) * float64(cells)
	s := stencil{first: min(max(int(x)-2, 0), cells-5), count: 6}
	for i := range s.count {
		value, slope := 1.0, 0.0
		for j := range s.count {
			if j != i {
				factor := (x - float64(s.first+j)) / float64(i-j)
				value, slope = value*factor, slope*factor+value/float64(i-j)
			}
		}
		s.value[i], s.slope[i] = value, slope*float64(cells)
	}
	return s
}

// interpolate returns the value and its derivatives.
func (m mesh) interpolate(values []float64, x, y *stencil) (value float64, slope pair) {
	for j := range y.count {
		var row, rowSlope float64
		for i, v := range values[x.first+(y.first+j)*(m[0]+1):][:x.count] {
			row, rowSlope = row+x.value[i]*v, rowSlope+x.slope[i]*v
		}
		value += y.value[j] * row
		slope[0] += y.value[j] * rowSlope
		slope[1] += y.slope[j] * row
	}
	return value, slope
}

// per divides derivatives in shares by the width of the box. A flat axis has none.
func (a pair) per(width pair) pair {
	for axis, w := range width {
		if w > 0 {
			a[axis] /= w
		}
	}
	return a
}
