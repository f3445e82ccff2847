package lineup

import (
	"cmp"
	"slices"

	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/sim/stream"
)

// Data returns a file of two classes, after the steps of [stream.Prepare].
func Data(file *dataset.Data, steps string) (stream.Data, error) {
	data := stream.Data{Features: file.Features, X: file.X, Positive: make([]bool, file.Rows)}
	for i, class := range file.Class {
		data.Positive[i] = class == 1
	}
	data, err := stream.Prepare(data, steps)
	if err == nil {
		sortColumns(data)
	}
	return data, err
}

// sortColumns orders the columns by their values. Each then gets the same
// random starting weight wherever it stood in the file.
func sortColumns(data stream.Data) {
	order := make([]int, data.Features)
	for j := range order {
		order[j] = j
	}
	slices.SortFunc(order, func(a, b int) int {
		for row := range slices.Chunk(data.X, data.Features) {
			if row[a] != row[b] {
				return cmp.Compare(row[a], row[b])
			}
		}
		return 0
	})
	unsorted := make([]float64, data.Features)
	for row := range slices.Chunk(data.X, data.Features) {
		copy(unsorted, row)
		for j, from := range order {
			row[j] = unsorted[from]
		}
	}
}
