package lineup

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/sim/stream"
)

// Data returns a file of two classes, after the steps of [stream.Prepare].
func Data(file *dataset.Data, steps string) (stream.Data, error) {
	data, err := stream.Prepare(labelled(file), steps)
	if err == nil {
		sortColumns(data)
	}
	return data, err
}

// Split is [Data] with this share of the rows held out. Which ones depends only on the seed and the number of rows.
func Split(file *dataset.Data, steps string, share float64, seed uint64) (stream.Split, error) {
	held := int(math.Round(share * float64(file.Rows)))
	if held < 1 || held > file.Rows-2 {
		return stream.Split{}, fail.Param("test", share, "of %d rows this holds out %d, and must hold out at least 1 and leave at least 2", file.Rows, held)
	}
	all, split := labelled(file), stream.Split{}
	split.Features, split.Test.Features = all.Features, all.Features
	split.X = make([]float64, 0, (file.Rows-held)*all.Features)
	for i, rank := range rand.New(rng.New(seed, rng.Key("test rows"))).Perm(file.Rows) {
		part := &split.Data
		if rank < held {
			part = &split.Test
		}
		part.X, part.Positive = append(part.X, all.X[i*all.Features:(i+1)*all.Features]...), append(part.Positive, all.Positive[i])
	}
	split, err := split.Prepare(steps)
	if err == nil {
		sortColumns(split.Data, split.Test)
	}
	return split, err
}

func labelled(file *dataset.Data) stream.Data {
	data := stream.Data{Features: file.Features, X: file.X, Positive: make([]bool, file.Rows)}
	for i, class := range file.Class {
		data.Positive[i] = class == 1
	}
	return data
}

// sortColumns orders the columns by their values in data, and those of the others
// likewise. Each then gets the same random starting weight wherever it stood in the file.
func sortColumns(data stream.Data, others ...stream.Data) {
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
	for _, part := range append(others, data) {
		for row := range slices.Chunk(part.X, part.Features) {
			copy(unsorted, row)
			for j, from := range order {
				row[j] = unsorted[from]
			}
		}
	}
}
