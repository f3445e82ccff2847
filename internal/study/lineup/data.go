package lineup

import (
	"cmp"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/sim/stream"
)

// Preparation turns a file of two classes into rows to stream.
type Preparation struct {
	Steps string // as for [stream.Prepare]
	// Scaler is fitted to the first rows that are prepared, unless it is set.
	Scaler *stream.Scaler
}

func (p *Preparation) apply(data stream.Data) (stream.Data, error) {
	if p.Scaler != nil {
		return p.Scaler.Apply(data)
	}
	scaler, prepared, err := stream.FitScaler(data, p.Steps)
	p.Scaler = &scaler
	return prepared, err
}

// Data returns all the rows of a file.
func (p *Preparation) Data(file *dataset.Data) (stream.Data, error) {
	data, err := p.apply(labelled(file))
	if err == nil {
		sortColumns(data)
	}
	return data, err
}

// Split holds out this share of each class: at least one row of it, and never all. No step is fitted to those rows.
func (p *Preparation) Split(file *dataset.Data, share float64, seed uint64) (stream.Split, error) {
	if math.Round(share*float64(file.Rows)) < 1 {
		return stream.Split{}, fail.Param("test", share, "of %d rows this holds out none", file.Rows)
	}
	wanted := map[bool]int{}
	for class, rows := range file.Counts() {
		if rows < 2 {
			return stream.Split{}, fail.Param("test", share,
				"class %s has only one row, so none of it can be held out", file.ClassNames[class])
		}
		wanted[class == 1] = min(max(int(math.Round(share*float64(rows))), 1), rows-1)
	}
	test, rest := labelled(file).Draw(wanted, rng.New(seed, rng.Key("test rows")).Uint64())
	streamed, err := p.apply(rest)
	if err != nil {
		return stream.Split{}, err
	}
	test, err = p.apply(test)
	if err != nil {
		return stream.Split{}, err
	}
	sortColumns(streamed, test)
	return stream.Split{Data: streamed, Test: test}, nil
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
