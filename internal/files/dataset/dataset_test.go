package dataset

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

func npy[T any](dtype, shape string, fortran bool, values []T) string {
	order := map[bool]string{false: "False", true: "True"}[fortran]
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", dtype, order, shape)
	out := append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...)
	var bytesOrder binary.ByteOrder = binary.LittleEndian
	if dtype[0] == '>' {
		bytesOrder = binary.BigEndian
	}
	out, err := binary.Append(out, bytesOrder, values)
	if err != nil {
		panic(err)
	}
	return string(out)
}

// npz takes names and contents in turn.
func npz(members ...string) string {
	var buf bytes.Buffer
	z := zip.NewWriter(&buf)
	for m := range slices.Chunk(members, 2) {
		w, _ := z.Create(m[0] + ".npy")
		w.Write([]byte(m[1]))
	}
	z.Close()
	return buf.String()
}

func gzipped(text string) string {
	var buf bytes.Buffer
	z := gzip.NewWriter(&buf)
	z.Write([]byte(text))
	z.Close()
	return buf.String()
}

func write(t *testing.T, path, contents string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755),
		os.WriteFile(path, []byte(contents), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

type input struct {
	file, labels string
	opts         Options
}

func (in input) load(t *testing.T) (*Data, error) {
	dir := t.TempDir()
	if in.labels != "" {
		in.opts.LabelFile = write(t, filepath.Join(dir, "labels"), in.labels)
	}
	return Load(write(t, filepath.Join(dir, "data"), in.file), in.opts)
}

// Every input of sameData holds these rows, of classes 1, 0, 1.
var (
	wantX = []float64{1, 2, 3, 0, 5, 6}
	npyX  = npy("<f8", "3, 2", false, wantX)
	npyY  = npy("<i8", "3,", false, []int64{1, -1, 1})
	idxX  = "\x00\x00\x08\x02\x00\x00\x00\x03\x00\x00\x00\x02\x01\x02\x03\x00\x05\x06"
)

var sameData = map[string]input{
	"0/1": {file: "a,b,label\n1,2,1\n3,0,0\n5,6,1.0\n"},
	"±1":  {file: "Class;a;b\n+1;1;2\n-1,0;3;0\n1;5;6\n"},
	"1/2": {file: "a,b,y\n1,2,2\n3,0,1\n5,6,2\n"},
	"B/M": {file: "7,M,1,2\n8,B,3,0\n9,m,5,6\n", opts: Options{Label: "2", Ignore: []string{"1"}}},
	"range": {file: "p,q,1,2,true\np,q,3,0,False\np,q,5,6,TRUE\n",
		opts: Options{Label: "5", Ignore: []string{"1-2"}}},
	"pandas": {file: ",a,b,target\n0,1,2,1\n1,3,0,0\n2,5,6,1\n"},
	"chosen classes": {file: "a,b,label\n1,2,ant\n9,?,bee\n3,0,cat\n5,6,ant\n",
		opts: Options{Classes: []string{"CAT", "ant"}}},
	"dropped rows":  {file: "a,b,label\n1,2,1\n9,9,\n3,0,0\nNA,9,0\n5,6,1\n", opts: Options{Missing: "drop"}},
	"mean":          {file: "a,b,label\n1,2,1\n,0,0\n5,6,1\n", opts: Options{Missing: "mean"}},
	"gzip":          {file: gzipped("a,b,label\n1,2,1\n3,0,0\n5,6,1\n")},
	"label file":    {file: "1 2\n3 0\n5 6\n", labels: "label\nvery ill\nfine\nvery ill\n"},
	"libsvm":        {file: "# note\n+1 1:1 2:2 \r\n-1 qid:4 1:3 # why\n\n1\t1:5 2:6"},
	"libsvm from 0": {file: "1 0:1 1:2\n0 0:3\n1 0:5 1:6\n"},
	"npy":           {file: npyX, labels: npyY},
	"npy column": {file: npy(">i2", "3, 3", false, []int16{1, 1, 2, -1, 3, 0, 1, 5, 6}),
		opts: Options{Label: "1"}},
	"Fortran, text": {file: npy("<f4", "3, 2", true, []float32{1, 3, 5, 2, 0, 6}),
		labels: npy("<U2", "3,", false, []rune("M\x00B\x00m\x00"))},
	"float16, one-hot": {file: npy("<f2", "3, 2", false, []uint16{0x3c00, 0x4000, 0x4200, 0, 0x4500, 0x4600}),
		labels: npy("|b1", "3, 2", false, []byte{0, 1, 1, 0, 0, 1})},
	"npz":       {file: npz("X", npyX, "y", npyY)},
	"idx":       {file: gzipped(idxX), labels: "\x00\x00\x08\x01\x00\x00\x00\x03\x09\x07\x09"},
	"one split": {file: npz("x_train", "", "x_test", npyX, "y_test", npyY), opts: Options{Split: "test"}},
	"MedMNIST": {file: npz(
		"test_images", npy("|u1", "1, 1, 2", false, []byte{5, 6}), "test_labels", npy("|u1", "1, 1", false, []byte{1}),
		"train_images", npy("|u1", "2, 1, 2", false, []byte{1, 2, 3, 0}), "train_labels", npy("|u1",
			"2, 1", false, []byte{1, 0}))},
}

func TestFormatsGiveTheSameData(t *testing.T) {
	for name, in := range sameData {
		d, err := in.load(t)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if d.Rows != 3 || !cmp.Equal(d.X, wantX) || !cmp.Equal(d.Class, []int{1, 0, 1}) {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}

func TestFortranOrderWithThreeAxes(t *testing.T) {
	// numpy.arange(12).reshape(2, 2, 3), stored with the first axis fastest.
	d, err := input{file: npy("|u1", "2, 2, 3", true, []byte{0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11}),
		opts: Options{Task: Unlabelled}}.load(t)
	if err != nil || !cmp.Equal(d.X, []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}) {
		t.Errorf("got %+v, %v", d, err)
	}
}

func TestUnlabelled(t *testing.T) {
	for _, file := range []string{"1,2\n3,0\n5,6\n", "a,b,label\n1,2,\n3,0,\n5,6,\n",
		"1:1 2:2\n1:3\n1:5 2:6\n", npyX, npz("X", npyX)} {
		d, err := input{file: file, opts: Options{Task: Unlabelled}}.load(t)
		if err != nil || !cmp.Equal(d.X, wantX) || d.Class != nil {
			t.Errorf("%q: got %+v, %v", file, d, err)
		}
	}
}

func TestBalanceKeepsRowsWithTheirClasses(t *testing.T) {
	file := "x,label\n"
	for i := range 60 {
		file += fmt.Sprintf("%d,%d\n", i, min(i/10, 2))
	}
	var kept [3][]float64
	for i, seed := range []uint64{1, 1, 2} {
		d, err := input{file: file,
			opts: Options{Task: Multiclass, Balance: true, Seed: seed, Keep: []string{"x"}}}.load(t)
		if err != nil || !cmp.Equal(d.Counts(), []int{10, 10, 10}) {
			t.Fatalf("got %+v, %v", d, err)
		}
		for row, x := range d.X {
			if d.Class[row] != min(int(x)/10, 2) {
				t.Errorf("x = %v has class %d", x, d.Class[row])
			}
		}
		kept[i] = d.X
	}
	if !cmp.Equal(kept[0], kept[1]) || cmp.Equal(kept[0], kept[2]) {
		t.Errorf("the seed alone should pick the rows: %v", kept)
	}
}

// refusals maps a part of each message to its cause.
var refusals = map[string]input{
	"two values in column 2":             {file: "7,M,1\n8,B,3\n9,M,5\n"},
	"may be the label [label]":           {file: "class,target,a\n1,0,1\n0,1,2\n"},
	`"N", first on line 4 [classes A,B]`: {file: "a,label\n1,B\n2,M\n3,N\n4,B\n5,M\n"},
	"two classes are needed":             {file: "a,label\n1,B\n2,b\n"},
	`has no class "X"`: {file: "a,label\n1,B\n2,M\n",
		opts: Options{Classes: []string{"B", "X"}}},
	"one class twice": {file: "a,label\n1,0\n2,1\n",
		opts: Options{Classes: []string{"1", "1.0"}}},
	`line 3, column 1 ("a"): missing value "?"`: {file: "a,label\n1,B\n?,M\n"},
	"missing value [missing drop]":              {file: "a,label\n1,B\n2,\n3,M\n"},
	"not a number [ignore 1]":                   {file: "name,a,label\nx,1,0\ny,2,1\n"},
	"no column is left":                         {file: "label\n0\n1\n"},
	"Git LFS pointer": {file: "version https://git-lfs.github.com/spec/v1\n" +
		"oid sha256:0\nsize 9\n"},
	"incomplete gzip":                        {file: gzipped(npyX)[:30]},
	"save the table as CSV":                  {file: npz()},
	"incomplete npz":                         {file: npz("X", npyX)[:50]},
	"line 2: \"1:2\" follows index 2":        {file: "1 1:1\n0 2:1 1:2\n"},
	"limit of 1048576 features":              {file: "1 99999999999:1\n"},
	"line 129: 129 rows":                     {file: strings.Repeat("1 1048576:1\n", 200)},
	"label 1: does not apply to the libsvm":  {file: "1 1:1\n0 1:2\n", opts: Options{Label: "1"}},
	"ignore 3: this file has columns 1 to 2": {file: npyX, opts: Options{Ignore: []string{"3"}}},
	"holds no labels [label-file]":           {file: npyX},
	"has 2 labels, but":                      {file: npyX, labels: "0\n1\n"},
	"if there are titles above the labels":   {file: npyX, labels: "Study\nMay\nB\nM\nB\n"},
	"one axis":                               {file: npyY},
	"takes 800000 bytes, but 48 follow":      {file: npy("<f8", "1000, 100", false, wantX)},
	"[4294967296 4294967296], which is past": {file: npy("<f8", "4294967296, 4294967296", false, wantX)},
	"[2147483647 28], which is past":         {file: "\x00\x00\x08\x02\x7f\xff\xff\xff\x00\x00\x00\x1c"},
	"npy header is damaged":                  {file: "\x93NUMPY\x02\x00\xff\xff\xff\xff{}"},
	"pickled":                                {file: npy("|O", "3, 2", false, wantX)},
	"row 2, column 1: missing value": {file: npy("<f8", "2, 1", false, []float64{1, math.NaN()}),
		labels: "0\n1\n"},
	`the arrays are "a", "b"`: {file: npz("a", npyX, "b", npyY)},
	"line 2 is not libsvm": {file: "1 1:1\n1,0.7,3\n0 1:2\n",
		opts: Options{Classes: []string{"0", "1"}}},
	"line 3 is not libsvm":                     {file: "1:1\n1:2\nend\n", opts: Options{Task: Unlabelled}},
	"line 1 of this libsvm file has a list":    {file: "0,2 1:1 2:3\n1,2,3 1:2\n"},
	"same order [match index, match position]": {file: ",a\n2,5\n0,1\n1,3\n", labels: ",label\n0,1\n1,0\n2,1\n"},
	`column 2 ("name") of`: {file: "a,name\n5,r\n1,p\n", labels: "name,label\np,1\nr,0\n",
		opts: Options{Ignore: []string{"name"}}},
	`has no label for "7"`: {file: ",a\n7,5\n0,1\n", labels: ",label\n0,1\n1,0\n",
		opts: Options{Match: "index"}},
	`"0" has two labels`: {file: ",a\n1,5\n0,1\n", labels: ",label\n0,1\n0,0\n",
		opts: Options{Match: "index"}},
	`the label "b" is read as "B"`: {file: "a,label\n1,B\n2,b\n"},
	`3 classes ("A", "a", "b")`:    {file: arffHead + "1,2,a\n3,0,A\n5,6,b\n"},
	`a list of labels, "1,2"`:      {file: "1 1:1\n1,2 1:2\n"},
	"a SciPy sparse matrix": {file: npz("indices", npyY, "indptr", npyY,
		"format", "", "shape", npyY, "data", npyY), labels: npyY},
	"Matrix Market": {file: "%%MatrixMarket matrix coordinate integer general\n" +
		"2 2 2\n1 1 1\n2 2 2\n", opts: Options{Label: "3"}},
	"sparse ARFF": {file: "@relation r\n@attribute a real\n" +
		"@attribute label {0,1}\n@data\n{0 2, 1 1}\n"},
	"and then the line @data": {file: "@relation r\n@attribute a real\n1\n"},
	`line 6, column 1 ("a"): missing value "?"`: {file: "@relation r\n@attribute a real\n" +
		"@attribute label {0,1}\n@data\n1,0\n?,1\n"},
	"has 3 rows [header yes]":                   {file: npyX, labels: "0\n1\n0\n1\n"},
	"if the first label is a header, remove it": {file: "1,2\n3,0\n5,6\n", labels: "no\nyes\nno\nyes\n"},
	"has 2 columns; it must have one":           {file: npyX, labels: "7,1\n2,0\n4,1\n"},
	"split val: no such split":                  {file: npz("X", npyX, "y", npyY), opts: Options{Split: "val"}},
}

// explain follows a message with the settings that it suggests, in brackets.
func explain(err error) string {
	if remedy, ok := errors.AsType[*fail.Remedy](err); ok {
		return fmt.Sprintf("%v [%s]", err, strings.Join(remedy.Settings, ", "))
	}
	return fmt.Sprint(err)
}

func TestRefusalsNameTheCause(t *testing.T) {
	for want, in := range refusals {
		if _, err := in.load(t); !errors.Is(err, model.ErrInvalid) || !strings.Contains(explain(err), want) {
			t.Errorf("got %v, want bad input with %q", err, want)
		}
	}
}

func TestRealData(t *testing.T) {
	const dir = "../../../../shared/data/"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("the real data sets are not in ../shared/data")
	}
	for _, c := range []struct {
		file     string
		opts     Options
		features int
		counts   []int
	}{
		{"pneumoniamnist_balanced.npz", Options{}, 784, []int{1583, 1583}},
		{"breastmnist.npz", Options{}, 784, []int{210, 570}},
		{"wdbc.data", Options{Label: "2", Ignore: []string{"1"}}, 30, []int{357, 212}},
		{"heart_scale", Options{}, 13, []int{150, 120}},
		{"t10k-images-idx3-ubyte.gz",
			Options{LabelFile: dir + "t10k-labels-idx1-ubyte.gz", Classes: []string{"7", "9"}}, 784, []int{1000, 1000}},
	} {
		d, err := Load(dir+c.file, c.opts)
		if err != nil {
			t.Error(err)
		} else if d.Features != c.features || !cmp.Equal(d.Counts(), c.counts) {
			t.Errorf("%s: %d features and classes of %v, want %d and %v", c.file, d.Features,
				d.Counts(), c.features, c.counts)
		}
	}
}

// FuzzLoad covers every parser of a single file, since the contents pick the parser.
func FuzzLoad(f *testing.F) {
	for _, inputs := range []map[string]input{sameData, refusals} {
		for i, name := range slices.Sorted(maps.Keys(inputs)) {
			f.Add([]byte(inputs[name].file), uint8(i))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(savedBy)) {
		f.Add([]byte(savedBy[name].file), uint8(0))
	}
	f.Fuzz(func(t *testing.T, file []byte, mode uint8) {
		opts := Options{Task: Task(mode % 3), Missing: []string{refuse, dropRow, fillMean}[mode/3%3]}
		d := newSource("f", opts)
		err := d.openBytes(bytes.Clone(file))
		if err == nil {
			if d.Rows*d.Features > 1<<20 {
				t.Skip("legal, but slow")
			}
			err = d.load()
		}
		if err != nil {
			if !errors.Is(err, model.ErrInvalid) || strings.Contains(err.Error(), "\n") {
				t.Fatalf("not a one-line refusal: %q", err)
			}
			return
		}
		if d.Rows == 0 || len(d.X) != d.Rows*d.Features || opts.Task != Unlabelled && len(d.Class) != d.Rows {
			t.Fatalf("inconsistent: %+v", d)
		}
		if slices.ContainsFunc(d.X, func(v float64) bool { return v-v != 0 }) {
			t.Fatalf("not finite: %v", d.X)
		}
	})
}
