package dataset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/margincheck/margincheck/internal/files/table"
)

const (
	features = "a,b\n1,2\n3,0\n5,6\n"
	arffHead = "@relation r\n@attribute a real\n@attribute b real\n@attribute class string\n@data\n"
)

// savedBy holds the rows of sameData as other programs save them, with a part of the notes that each must get.
var savedBy = map[string]struct {
	input
	note string
}{
	"pandas, twice": {input{file: ",Unnamed: 0,a,b,label\n0,0,1,2,1\n1,1,3,0,0\n2,2,5,6,1\n"},
		`column 2 ("Unnamed: 0") is an index`},
	"pandas, index moved": {input{file: "a,b,Unnamed: 0.1,label\n1,2,0,1\n3,0,1,0\n5,6,2,1\n"},
		`column 3 ("Unnamed: 0.1") is an index`},
	"pandas, concat": {input{file: ",a,b,label\n0,1,2,1\n1,3,0,0\n0,5,6,1\n"}, "column 1 is an index"},
	"pandas, reset_index": {input{file: "level_0,index,a,b,label\n0,7,1,2,1\n1,4,3,0,0\n2,9,5,6,1\n"},
		`column 2 ("index") is an index`},
	"pandas, two levels": {input{file: "level_0,level_1,a,b,label\n1,0,1,2,1\n0,0,3,0,0\n1,1,5,6,1\n"},
		`"level_0") is an index`},
	"pandas, index kept": {input{file: ",b,label\n1,2,1\n3,0,0\n5,6,1\n", opts: Options{Keep: []string{"1"}}}, ""},
	"pandas, MultiIndex": {input{file: ",,a,b,label\n1,0.5,1,2,1\n0,0.5,3,0,0\n1,1.5,5,6,1\n"},
		"column 2 is an index"},
	"pandas, to_string": {input{file: "   a  b  label\n0  1  2      1\n1  3  0      0\n2  5  6      1"},
		"column 1 is an index"},
	"pandas, empty": {input{file: "a,b,label,Unnamed: 3\n1,2,1,\n3,0,0,\n5,6,1,\n"},
		`column 4 ("Unnamed: 3") is empty`},
	"R, write.csv": {input{file: "\"\",\"a\",\"b\",\"label\"\n\"s1\",1,2,1\n\"s2\",3,0,0\n\"s3\",5,6,1\n"},
		"column 1 is an index"},
	"R, write.table": {input{file: "\"a\" \"b\" \"label\"\n\"s1\" 1 2 1\n\"s2\" 3 0 0\n\"s3\" 5 6 1\n"},
		"column 1 is an index"},
	"R, readr": {input{file: "...1,a,b,label\n1,1,2,1\n2,3,0,0\n3,5,6,1\n"},
		`column 1 ("...1") is an index`},
	"Rdatasets": {input{file: "rownames,a,b,label\n1,1,2,1\n2,3,0,0\n3,5,6,1\n"},
		`column 1 ("rownames") is an index`},
	"joined tables": {input{file: "a,b,label\n1,2,1\na,b,label\n3,0,0\n5,6,1\n"},
		"1 repeated header among the rows, from line 3"},

	"labels: pandas":            {input{file: features, labels: ",outcome\n0,1\n1,0\n2,1\n"}, ""},
	"labels: pandas, no name":   {input{file: features, labels: ",0\n0,1\n1,0\n2,1\n"}, "is taken as a header"},
	"labels: pandas, no header": {input{file: features, labels: "0,1\n1,0\n2,1\n"}, ""},
	"labels: pandas, words":     {input{file: features, labels: "0\nyes\nno\nyes\n"}, "is taken as a header"},
	"labels: pandas, header 0": {input{file: features, labels: "0\n1\n0\n1\n",
		opts: Options{Table: table.Options{Header: "yes"}}}, "is taken as a header"},
	"labels: none has a header": {input{file: features, labels: "1\n0\n1\n",
		opts: Options{Table: table.Options{Header: "yes"}}}, ""},
	"labels: below a comment": {input{file: features, labels: "# exported\noutcome\nyes\nno\nyes\n"},
		"is taken as a header"},
	"labels: R, write.csv": {input{file: features, labels: "\"\",\"x\"\n\"1\",1\n\"2\",0\n\"3\",1\n"}, ""},
	"labels: R, a factor": {input{file: features, labels: "\"\",\"x\"\n\"1\",\"M\"\n\"2\",\"B\"\n\"3\",\"M\"\n"},
		"is taken as a header"},
	"labels: R, write.table": {input{file: features, labels: "\"x\"\n\"1\" 1\n\"2\" 0\n\"3\" 1\n"}, ""},
	"labels: in single quotes": {input{file: "a,b,label\n1,2,'1'\n3,0,'-1'\n5,6,1\n",
		opts: Options{Classes: []string{"-1", "'1'"}}}, ""},
	"labels: composed, and not": {input{file: "a,b,label\n1,2,b\u00e9nin\n3,0,aigu\n5,6,be\u0301nin\n"}, ""},
	"labels: in two cases":      {input{file: "a,b,label\n1,2,Yes\n3,0,no\n5,6,yes\n"}, `"yes" is read as "Yes"`},
	"labels: cases kept apart": {input{file: "a,b,label\n1,2,aa\n3,0,AA\n9,9,Aa\n5,6,aa\n",
		opts: Options{Classes: []string{"AA", "aa"}}}, ""},
	"labels: Latin-1": {input{file: features, labels: "\xe9\na\n\xe9\n",
		opts: Options{Classes: []string{"a", "é"}, Table: table.Options{Encoding: "latin1"}}}, ""},
	"labels: with a #": {input{file: "label,a,b\nham,1,2\n#spam,3,0\nham,5,6\n",
		opts: Options{Table: table.Options{Comments: "no"}}}, ""},
	"labels: by index": {input{file: ",a,b\n8,1,2\n3,3,0\n5,5,6\n", labels: ",label\n3,0\n4,0\n5,1\n8,1\n",
		opts: Options{Match: "index"}}, "is an index"},
	"labels: by position": {input{file: ",a,b\n8,1,2\n3,3,0\n5,5,6\n", labels: ",label\n3,1\n5,0\n8,1\n",
		opts: Options{Match: "position"}}, "is an index"},
	"labels: R beside pandas": {input{file: ",a,b\n0,1,2\n1,3,0\n2,5,6\n", labels: ",x\n1,1\n2,0\n3,1\n"},
		"is an index"},
	"labels: chosen, decomposed": {input{file: "a,b,label\n1,2,\u00e9\n3,0,z\n5,6,\u00e9\n",
		opts: Options{Classes: []string{"z", "e\u0301"}}}, ""},

	"ARFF": {input{file: "% it's a toy\n@relation toy\n\n@attribute a numeric\n" +
		"@attribute b real\n@attribute label {no,yes}\n@data\n1,2,yes\n%row 2\n3,0,no\n5,6,yes\n%\n"}, ""},
	"ARFF, NA is a class": {input{file: arffHead + "1,2,NA\n3,0,EU\n5,6,NA\n"}, "taken as the label"},
	"ARFF, a quoted ?": {input{file: arffHead + "1,2,x\n3,0,'?'\n9,9,?\n5,6,x\n", opts: Options{Missing: "drop"}},
		"label: 1"},
	"ARFF, KEEL": {input{file: arffHead + "1,2,y\n3,0,n\n<null>,9,n\n9,9,<null>\n5,6,y\n",
		opts: Options{Missing: "drop"}}, "value: 1"},
	"ARFF, # is no comment": {input{file: "@relation r\n@attribute label string\n" +
		"@attribute a real\n@attribute b real\n" +
		"@data\n#2,1,2\n#1,3,0\n#2,5,6\n"}, ""},
	"ARFF, quoted": {input{
		file: "@RELATION 'a toy'\n@ATTRIBUTE 'a\\'s, size'\tNUMERIC\n@ATTRIBUTE b NUMERIC % mm\n" +
			"@ATTRIBUTE \"a remark\" STRING\n@ATTRIBUTE ill{'5% sure',\"it's, so\"}\n@DATA\n" +
			"1, 2, 'say \"x\"', 'it\\'s, so'\n3, 0, ?, '5% sure' % doubtful\n5, 6, x, \"it's, so\"\n",
		opts: Options{Label: "ill", Ignore: []string{"a remark"}}}, ""},
	"ARFF, header skipped": {input{file: "@relation toy\n@data\n1,2,yes\n3,0,no\n5,6,yes\n%\n%",
		opts: Options{Label: "3", Table: table.Options{Skip: 2}}}, "2 comments"},

	"npz, a split unread": {input{file: npz("X", npyX, "y", npyY, "X_test", npyX, "y_test", npyY)},
		`unread: "X_test", "y_test" [split test]`},
	"npz, an array unread": {input{file: npz("X_train", npyX, "y_train", npyY, "X_test", "", "weights", ""),
		opts: Options{Split: "train"}}, `unread: "weights"`},
	"npz, all read": {input{file: npz("X", npyX, "y", npyY)}, ""},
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
		} else if !cmp.Equal(d.X, wantX) || !cmp.Equal(d.Class, []int{1, 0, 1}) ||
			!strings.Contains(notes(d), c.note) || c.note == "" && d.Notes != nil {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}

func TestAPossibleIdentifierNeedsAChoice(t *testing.T) {
	for _, c := range []struct {
		name    string
		value   func(row int) float64
		refused bool
	}{
		{"squares", func(i int) float64 { return float64(i * i) }, true},
		{"countdown", func(i int) float64 { return float64(-i * i) }, true},
		{"shuffled", func(i int) float64 { return float64(1000 + i*17%60) }, true},
		{"blocks", func(i int) float64 { return float64(90_000*(i/30) + i*17%30) }, true},
		{"patient_id", func(i int) float64 { return float64(i / 3) }, true},
		{"subjectID", func(i int) float64 { return float64(i / 3) }, true},
		{"level_0", func(i int) float64 { return float64(i / 30) }, true},
		{"PatientNumber", func(i int) float64 { return float64(i / 3) }, true},
		{"mrn", func(i int) float64 { return float64(90_000*(i/30) + i*17%30*101) }, true},
		{"diagnosis", func(i int) float64 { return 4.5 - float64(i/30) }, true},
		{"year", func(i int) float64 { return float64(1900 + i*17%60) }, false},
		{"income", func(i int) float64 { return float64(i * 17 % 60 * 997) }, false},
		{"acid", func(i int) float64 { return float64(i % 7) }, false},
		{"index", func(i int) float64 { return 1.3 + float64(i%7)/100 }, false},
	} {
		file := c.name + ",a,label\n"
		for i := range 60 {
			file += fmt.Sprintf("%v,0.5,%d\n", c.value(i), i/30)
		}
		_, err := input{file: file}.load(t)
		if (err != nil) != c.refused || c.refused && !strings.HasSuffix(explain(err), "[ignore 1, keep 1]") {
			t.Errorf("%s: got %v", c.name, err)
		}
		for features, opts := range map[int]Options{1: {Ignore: []string{"1"}}, 2: {Keep: []string{c.name}}} {
			if d, err := (input{file: file, opts: opts}).load(t); err != nil || d.Features != features {
				t.Errorf("%s with %+v: got %+v, %v", c.name, opts, d, err)
			}
		}
	}
}

func TestFilesWithNoNamesMayHaveAnIdentifier(t *testing.T) {
	var values, labels []float64
	sparse := ""
	for i := range 12 {
		values, labels = append(values, 0.5, float64(i), 7), append(labels, float64(i/6))
		sparse += fmt.Sprintf("%d 1:0.5 2:%d 3:7\n", i/6, i)
	}
	x, y := npy("<f8", "12, 3", false, values), npy("<f8", "12,", false, labels)
	for _, in := range []input{{file: x, labels: y}, {file: npz("X", x, "y", y)}, {file: sparse}} {
		if _, err := in.load(t); !strings.HasSuffix(explain(err), "[ignore 2, keep 2]") {
			t.Errorf("got %v", err)
		}
		in.opts.Ignore = []string{"2"}
		if d, err := in.load(t); err != nil || !cmp.Equal(d.Row(11), []float64{0.5, 7}) {
			t.Errorf("got %+v, %v", d, err)
		}
	}
}

func TestASortedMeasurementIsAFeature(t *testing.T) {
	file := "income,label\n"
	for i := range 60 {
		file += fmt.Sprintf("%d,%d\n", 20_000+7*i*i, i%2)
	}
	if _, err := (input{file: file}).load(t); err != nil {
		t.Error(err)
	}
}

// pandas names columns by numbers, which may be few, or in any order.
func TestHeadersOfNumbers(t *testing.T) {
	for _, c := range []struct {
		header, row, labelHeader, labelRow string
		opts                               Options
		refusal                            string
	}{
		{",0", "%d,0.%[1]d5", ",0", "%d,%d", Options{}, ""},
		{",2,0", "%d,0.%[1]d5,1", ",0", "%d,%d", Options{}, ""},
		{"who,a", "p%d,0.%[1]d5", "who,0", "p%d,%d", Options{Ignore: []string{"who"}}, ""},
		{"id,0", "%d,0.%[1]d5", "id,0", "%d,%d", Options{Ignore: []string{"id"}}, ""},
		{"0,1", "0.%d5,1", "label", "%[2]d", Options{}, "[header yes, header no]"},
		{"0,1", "%d,1", "label", "%[2]d", Options{Table: table.Options{Header: "yes"}}, ""},
	} {
		in := input{c.header, c.labelHeader, c.opts}
		for i := range 9 {
			in.file += "\n" + fmt.Sprintf(c.row, i)
			in.labels += "\n" + fmt.Sprintf(c.labelRow, i, i%2)
		}
		d, err := in.load(t)
		if c.refusal == "" && (err != nil || d.Rows != 9) || !strings.Contains(explain(err), c.refusal) {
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
