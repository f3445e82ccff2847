package boundary

import (
	"cmp"
	"slices"
)

// Block is a run of score bins that isotonic regression gives one rate, TP/Count.
type Block struct {
	Tally
	First int // its lowest bin, which is never empty
}

func compareRates(a, b Tally) int {
	return cmp.Compare(int64(a.TP)*int64(b.Count), int64(b.TP)*int64(a.Count))
}

// PoolViolators fits non-decreasing rates to a level's cells, weighted by their
// rows. The blocks' rates increase strictly. Empty cells are skipped.
func PoolViolators(level []Tally) (blocks []Block) {
	for j, cell := range level {
		if cell.Count == 0 {
			continue
		}
		block := Block{cell, j}
		for last := len(blocks) - 1; last >= 0 && compareRates(blocks[last].Tally, block.Tally) >= 0; last-- {
			block, blocks = Block{block.plus(blocks[last].Tally), blocks[last].First}, blocks[:last]
		}
		blocks = append(blocks, block)
	}
	return blocks
}

// Isotonic (MIST) calibrates each level by [PoolViolators], and then puts one
// threshold on the fitted rate: it adds the cells of each rate together, from
// the highest, and stops at rate 0 or before the bound would break. It takes
// O(KL log KL).
func Isotonic(g Grid, bound Bound) Heights {
	type placed struct {
		Block
		level int
	}
	var blocks []placed
	for i, level := range g {
		for _, block := range PoolViolators(level) {
			blocks = append(blocks, placed{block, i})
		}
	}
	slices.SortFunc(blocks, func(a, b placed) int { return compareRates(b.Tally, a.Tally) })

	heights := make(Heights, len(g))
	var selected Tally
	for len(blocks) > 0 && blocks[0].TP > 0 {
		group := 0
		for ; group < len(blocks) && compareRates(blocks[group].Tally, blocks[0].Tally) == 0; group++ {
			selected = selected.plus(blocks[group].Tally)
		}
		if !bound.Allows(selected) {
			break
		}
		for _, block := range blocks[:group] {
			heights[block.level] = len(g[block.level]) - block.First
		}
		blocks = blocks[group:]
	}
	return heights
}
