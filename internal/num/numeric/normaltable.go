package numeric

import "math"

const tablePerUnit, tableEnd = 64, 9

// normalTable holds both signs of x, because a branch on the sign is hard to predict.
var normalTable = func() (table [2*tablePerUnit*tableEnd + 1]struct{ pdf, tail float64 }) {
	for i := range table {
		x := float64(i)/tablePerUnit - tableEnd
		table[i].pdf, table[i].tail = NormalPDF(x), NormalCDF(-x)
	}
	return table
}()

// RoughNormal returns φ(x) and Φ(−x) to 1e-9, absolutely, at a fraction of their
// cost: by Taylor's series from the nearest entry of a table.
func RoughNormal(x float64) (pdf, tail float64) {
	if !(math.Abs(x) < tableEnd) {
		return 0, Indicator(x < 0)
	}
	i := int(x*tablePerUnit + (tablePerUnit*tableEnd + 0.5))
	at, entry := float64(i)/tablePerUnit-tableEnd, &normalTable[i]
	h, second := x-at, at*at-1
	pdf = entry.pdf * (1 + h*(-at+h*(second/2+h*at*(2-second)*(1.0/6))))
	tail = entry.tail - entry.pdf*h*(1+h*(-at/2+h*second*(1.0/6)))
	return pdf, tail
}
