package lineup

import (
	"github.com/margincheck/margincheck/internal/dataset"
	"github.com/margincheck/margincheck/sim/stream"
)

// Data returns a file of two classes, after the steps of [stream.Prepare].
func Data(file *dataset.Data, steps string) (stream.Data, error) {
	data := stream.Data{Features: file.Features, X: file.X, Positive: make([]bool, file.Rows)}
	for i, class := range file.Class {
		data.Positive[i] = class == 1
	}
	return stream.Prepare(data, steps)
}
