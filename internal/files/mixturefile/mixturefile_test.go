package mixturefile

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/model"
)

var sample = model.Mixture{
	Variances: []float64{2, 1, 0.5, 0.1}, Weights: []float64{0.7, 0.3},
	Means: [][]float64{{1, 0.5, 0.3, 0.1}, {0.2, -0.4, 0.5, 0}},
}

func saved(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "mixture.json")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEverySpellingOfVersion1ReadsTheSame(t *testing.T) {
	written := saved(t, "")
	if err := Write(written, sample); err != nil {
		t.Fatal(err)
	}
	resaved := saved(t,
		"\ufeff{\r\n"+`"means": [[1.0, 5E-1, 0.3, 0.1], [0.2, -0.4, 0.5, 0.0]], "version": 1.0, "weights": [0.7, 0.3],
		"variances": [2.0, 1.0, 0.5, 0.10000000000000001], "format": "margincheck\u002dmixture"}`)
	for _, path := range []string{"testdata/v1.json", written, resaved} {
		if got, err := Read(path); err != nil || !reflect.DeepEqual(*got, sample) {
			t.Errorf("%s: got %#v, %v", path, got, err)
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	good, err := os.ReadFile("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	edited := func(old, new string) string { return saved(t, strings.Replace(string(good), old, new, 1)) }
	huge := saved(t, "")
	if err := os.Truncate(huge, maxBytes+1); err != nil {
		t.Fatal(err)
	}
	for cause, path := range map[string]string{
		"its version is 2":                edited(`:1,`, `:2,"covariance":[],`),
		`"format": "margincheck-mixture"`: edited("-mixture", " boundary"),
		"line 1: not JSON":                edited("-0.4", "NaN"),
		"means cannot hold this null":     edited("-0.4", "null"),
		"means cannot hold this string":   edited("-0.4", `"-0.4"`),
		"weights cannot hold this numbe":  edited("[0.7,0.3]", "1"),
		"one value for each variance":     edited(",0]]", "]]"),
		"their sum is 1.1":                edited("0.7", "0.8"),
		"the variances must be":           edited("[2,", "[-2,"),
		`unknown field "weight"`:          edited("weights", "weight"),
		"limit of 64 MiB":                 huge,
		"the file is empty":               saved(t, ""),
	} {
		if _, err := Read(path); !errors.Is(err, model.ErrInvalid) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want bad input with %q", err, cause)
		}
	}
}
