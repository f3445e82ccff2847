package dataset

import (
	"slices"
	"testing"
)

func TestLibSVMCountsLikeTheFileThatItMatches(t *testing.T) {
	opts := Options{Task: Unlabelled}
	for first, want := range [][]float64{{0, 7, 0}, {7, 0, 0}} {
		opts.Like, _ = input{file: []string{"0 0:1\n1 2:1\n", "0 1:1\n1 3:1\n"}[first]}.load(t)
		d, err := input{file: "1:7\n", opts: opts}.load(t)
		if err != nil || !slices.Equal(d.X, want) {
			t.Errorf("counting from %d: got %+v, %v; want %v", first, d, err, want)
		}
	}
	if _, err := (input{file: "0:7\n", opts: opts}).load(t); err == nil {
		t.Error("index 0 was accepted beside a file that counts from 1")
	}
}
