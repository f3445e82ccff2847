package dataset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/margincheck/margincheck/internal/files/table"
)

const features = "a,b\n1,2\n3,0\n5,6\n"

// savedBy holds the rows of sameData as other programs save them, with a part of the notes that each must get.
var savedBy = map[string]struct {
	input
	note string
}{
	"pandas, twice":       {input{file: ",Unnamed: 0,a,b,label\n0,0,1,2,1\n1,1,3,0,0\n2,2,5,6,1\n"}, `column 2 ("Unnamed: 0") is an index`},
	"pandas, index moved": {input{file: "a,b,Unnamed: 0.1,label\n1,2,0,1\n3,0,1,0\n5,6,2,1\n"}, `column 3 ("Unnamed: 0.1") is an index`},
	"pandas, concat":      {input{file: ",a,b,label\n0,1,2,1\n1,3,0,0\n0,5,6,1\n"}, "column 1 is an index"},
	"pandas, reset_index": {input{file: "level_0,index,a,b,label\n0,7,1,2,1\n1,4,3,0,0\n2,9,5,6,1\n"}, `column 2 ("index") is an index`},
	"pandas, MultiIndex":  {input{file: ",,a,b,label\n1,0.5,1,2,1\n0,0.5,3,0,0\n1,1.5,5,6,1\n"}, "column 2 is an index"},
	"pandas, to_string":   {input{file: "   a  b  label\n0  1  2      1\n1  3  0      0\n2  5  6      1"}, "column 1 is an index"},
	"pandas, empty":       {input{file: "a,b,label,Unnamed: 3\n1,2,1,\n3,0,0,\n5,6,1,\n"}, `column 4 ("Unnamed: 3") is empty`},
	"R, write.csv":        {input{file: "\"\",\"a\",\"b\",\"label\"\n\"s1\",1,2,1\n\"s2\",3,0,0\n\"s3\",5,6,1\n"}, "column 1 is an index"},
	"R, write.table":      {input{file: "\"a\" \"b\" \"label\"\n\"s1\" 1 2 1\n\"s2\" 3 0 0\n\"s3\" 5 6 1\n"}, "column 1 is an index"},
	"R, readr":            {input{file: "...1,a,b,label\n1,1,2,1\n2,3,0,0\n3,5,6,1\n"}, `column 1 ("...1") is an index`},
	"Rdatasets":           {input{file: "rownames,a,b,label\n1,1,2,1\n2,3,0,0\n3,5,6,1\n"}, `column 1 ("rownames") is an index`},
	"joined tables":       {input{file: "a,b,label\n1,2,1\na,b,label\n3,0,0\n5,6,1\n"}, "1 repeated header among the rows, from line 3"},

	"labels: pandas":             {input{file: features, labels: ",outcome\n0,1\n1,0\n2,1\n"}, ""},
	"labels: pandas, no name":    {input{file: features, labels: ",0\n0,1\n1,0\n2,1\n"}, "is taken as a header"},
	"labels: pandas, no header":  {input{file: features, labels: "0,1\n1,0\n2,1\n"}, ""},
	"labels: pandas, words":      {input{file: features, labels: "0\nyes\nno\nyes\n"}, "is taken as a header"},
	"labels: pandas, header 0":   {input{file: features, labels: "0\n1\n0\n1\n", opts: Options{Table: table.Options{Header: "yes"}}}, "is taken as a header"},
	"labels: none has a header":  {input{file: features, labels: "1\n0\n1\n", opts: Options{Table: table.Options{Header: "yes"}}}, ""},
	"labels: below a comment":    {input{file: features, labels: "# exported\noutcome\nyes\nno\nyes\n"}, "is taken as a header"},
	"labels: R, write.csv":       {input{file: features, labels: "\"\",\"x\"\n\"1\",1\n\"2\",0\n\"3\",1\n"}, ""},
	"labels: R, a factor":        {input{file: features, labels: "\"\",\"x\"\n\"1\",\"M\"\n\"2\",\"B\"\n\"3\",\"M\"\n"}, "is taken as a header"},
	"labels: R, write.table":     {input{file: features, labels: "\"x\"\n\"1\" 1\n\"2\" 0\n\"3\" 1\n"}, ""},
	"labels: in single quotes":   {input{file: "a,b,label\n1,2,'1'\n3,0,'-1'\n5,6,1\n", opts: Options{Classes: []string{"-1", "'1'"}}}, ""},
	"labels: composed, and not":  {input{file: "a,b,label\n1,2,b\u00e9nin\n3,0,aigu\n5,6,Be\u0301nin\n"}, ""},
	"labels: chosen, decomposed": {input{file: "a,b,label\n1,2,\u00e9\n3,0,z\n5,6,\u00e9\n", opts: Options{Classes: []string{"z", "e\u0301"}}}, ""},

	"ARFF": {input{file: "% it's a toy\n@relation toy\n\n@attribute a numeric\n@attribute b real\n@attribute label {no,yes}\n@data\n1,2,yes\n%row 2\n3,0,no\n5,6,yes\n%\n"}, ""},
	"ARFF, quoted": {input{
		file: "@RELATION 'a toy'\n@ATTRIBUTE 'a\\'s, size'\tNUMERIC\n@ATTRIBUTE b NUMERIC % mm\n@ATTRIBUTE \"a remark\" STRING\n@ATTRIBUTE ill{'5% sure',\"it's, so\"}\n@DATA\n" +
			"1, 2, 'say \"x\"', 'it\\'s, so'\n3, 0, ?, '5% sure' % doubtful\n5, 6, x, \"it's, so\"\n",
		opts: Options{Label: "ill", Ignore: []string{"a remark"}}}, ""},
	"ARFF, header skipped": {input{file: "@relation toy\n@data\n1,2,yes\n3,0,no\n5,6,yes\n%\n%", opts: Options{Label: "3", Table: table.Options{Skip: 2}}}, "2 comments"},

	"npz, a split unread":  {input{file: npz("X", npyX, "y", npyY, "X_test", npyX, "y_test", npyY)}, `unread: "X_test", "y_test" [split test]`},
	"npz, an array unread": {input{file: npz("X_train", npyX, "y_train", npyY, "X_test", "", "weights", ""), opts: Options{Split: "train"}}, `unread: "weights"`},
	"npz, all read":        {input{file: npz("X", npyX, "y", npyY)}, ""},
}

func notes(d *Data) string {
	var all []string
	for _, note := range d.Notes {
		all = append(all, explain(note))
	}
	return strings.Join(all, "\n")
}

func TestFilesOfOtherProgramsGiveTheSameData(t *testing.T) {
	for name, c := range savedBy {
		d, err := c.load(t)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !cmp.Equal(d.X, wantX) || !cmp.Equal(d.Class, []int{1, 0, 1}) || !strings.Contains(notes(d), c.note) || c.note == "" && d.Notes != nil {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}

func TestAPossibleIndexStaysAFeatureWithANote(t *testing.T) {
	for _, c := range []struct {
		header string
		row    func(i int) string
		note   string
	}{
		{"a,sample", func(i int) string { return fmt.Sprintf("0.5,%d", 100+i) }, "[ignore 2]"},
		{"X,a", func(i int) string { return fmt.Sprintf("%d,0.5", i*i) }, "[ignore 1]"},
		{"index,a", func(i int) string { return fmt.Sprintf("%d,0.5", i%5) }, "[ignore 1]"},
		{"level_0,level_1", func(i int) string { return fmt.Sprintf("%d,%d", i%2, 1-i%2) }, ""},
		{"age,Unnamed: 1", func(i int) string { return fmt.Sprintf("%d,0.5", i*i) }, ""},
	} {
		file := c.header + ",label\n"
		for i := range 10 {
			file += fmt.Sprintf("%s,%d\n", c.row(i), i/5)
		}
		d, err := input{file: file}.load(t)
		if err != nil || d.Features != 2 || !strings.HasSuffix(notes(d), c.note) || c.note == "" && d.Notes != nil {
			t.Errorf("%s: got %+v, %v", c.header, d, err)
		}
	}
}

func TestLibSVMRowsOfZeros(t *testing.T) {
	for _, file := range []string{"0 qid:1\n1 qid:1 2:7\n", "0\n1 2:7\n", "no\nyes 2:7\nno 1:0\n"} {
		d, err := input{file: file}.load(t)
		if err != nil || !cmp.Equal(d.X[:4], []float64{0, 0, 0, 7}) || !cmp.Equal(d.Class[:2], []int{0, 1}) {
			t.Errorf("%q: got %+v, %v", file, d, err)
		}
	}
}
