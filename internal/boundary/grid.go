package boundary

// Grid holds the tally of each cell: Grid[i][j] is uncertainty level i and score
// bin j, both ascending. It has at least one cell, and fewer than 2³¹ rows.
type Grid [][]Tally

// Heights is a boundary on a grid: level i selects its top Heights[i] score bins.
type Heights []int

// Selected returns the tally of the cells that h selects.
func (g Grid) Selected(h Heights) (t Tally) {
	for i, level := range g {
		for _, cell := range level[len(level)-h[i]:] {
			t = t.plus(cell)
		}
	}
	return t
}

// cellSizes returns the rows in the smallest and the largest cell.
func (g Grid) cellSizes() (least, most int) {
	least = g[0][0].Count
	for _, level := range g {
		for _, cell := range level {
			least, most = min(least, cell.Count), max(most, cell.Count)
		}
	}
	return least, most
}

// Equal reports whether all cells hold the same number of rows.
func (g Grid) Equal() bool {
	least, most := g.cellSizes()
	return least == most
}

// tops returns the tally of a level's top h bins, for each h from 0.
func tops(level []Tally) []Tally {
	sums := make([]Tally, len(level)+1)
	for h := range level {
		sums[h+1] = sums[h].plus(level[len(level)-1-h])
	}
	return sums
}
