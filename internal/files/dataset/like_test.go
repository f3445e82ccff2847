package dataset

import (
	"slices"
	"testing"
)

func TestLibSVMCountsLikeTheFileThatItMatches(t *testing.T) {
	const sparse = "1:7\n"
	for first, want := range [][]float64{{0, 7, 0}, {7, 0, 0}} {
		like := &Data{Format: "libsvm", Features: 3, firstIndex: first}
		src, err := openLibSVM([]byte(sparse), Options{Task: Unlabelled, Like: like})
		if err != nil {
			t.Fatal(err)
		}
		row := make([]float64, src.features)
		if err := src.read(0, row); err != nil || !slices.Equal(row, want) {
			t.Errorf("counting from %d: got %v, %v; want %v", first, row, err, want)
		}
	}
	like := &Data{Format: "libsvm", Features: 3, firstIndex: 1}
	if _, err := openLibSVM([]byte("0:7\n"), Options{Task: Unlabelled, Like: like}); err == nil {
		t.Error("index 0 was accepted beside a file that counts from 1")
	}
}
