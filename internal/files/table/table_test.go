package table

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/model"
)

const clean = "score,size,label\n0.5,-12.25,B\n0.07,1500,M\n"

var spellings = map[string]string{
	"clean":              clean,
	"no final newline":   strings.TrimSpace(clean),
	"BOM and CRLF":       "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
	"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
	"CRCRLF":             strings.ReplaceAll(clean, "\n", "\r\r\n"),
	"UTF-16LE":           "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
	"UTF-16BE":           "\xfe\xff\x00" + strings.Join(strings.Split(clean, ""), "\x00"),
	"tabs":               strings.ReplaceAll(clean, ",", "\t"),
	"pipes":              strings.ReplaceAll(clean, ",", " | "),
	"aligned":            " score   size\tlabel\n  0.5  -12.25 B \n0.07 1500   M\n",
	"decimal commas":     "score;size;label\n0,5;-12,25;B\n0,07;1500;M\n",
	"quoted commas":      "score,size,label\n\"0,5\",\"-12,25\",B\n\"0,07\",1500,M\n",
	"spaces and commas":  "score size label\n0,5 -12,25 B\n0,07 1500 M\n",
	"thousands":          "score,size,label\n0.5,-12.25,B\n0.07,\"1,500\",M\n",
	"European thousands": "score;size;label\n0,5;−12,25;B\n0,07;1.500,0;M\n",
	"percent":            "score,size,label\n50%,-1.225E+1,B\n7 %,+1500.,M\n",
	"sep line":           "sep=;\n" + strings.ReplaceAll(clean, ",", ";"),
	"blank lines":        "\n\nscore,size,label\n\n0.5,-12.25,B\n , ,\n0.07,1500,M\n\n,,\n",
	"comments":           "# a \"note\nscore,size,label\n0.5,-12.25,B\n# another\n0.07,1500,M\n",
	"commented header":   "# " + clean,
	"titles":             "Trial 7\n\"Best\" run\nExported,2024\n\n" + clean,
	"padded titles":      "Trial 7,,\nYear,2024,\n,,\n" + clean,
	"title above text":   "Run 7,,,\n,,,\nitem,score,size,label\na,0.5,-12.25,B\nb,0.07,1500,M\n",
	"row struck out":     "score,size,label\n#0.1,3,B\n0.5,-12.25,B\n# 0.2,4,M\n0.07,1500,M\n",
	"title with commas":  "One, two, three\n" + clean,
	"quotes":             "\"score\", \"size\" ,\"label\"\n\"0.5\",\"-12.25\",\"B\"\n0.07,1500,\" M\"\n",
	"letter case":        "SCORE,Size,Label\n0.5,-12.25,b\n0.07,1500,m\n",
	"trailing commas":    strings.ReplaceAll(clean, "\n", ",,\n"),
	"trailing in rows":   "score,size,label\n0.5,-12.25,B,\n0.07,1500,M,\n",
	"units":              "score,size,label\n[-],(mm),\n0.5,-12.25,B\n0.07,1500,M\n",
	"fenced":             "```csv\n" + clean + "```\n",
	"joined files":       "score,size,label\n0.5,-12.25,B\nscore,size,label\n0.07,1500,M\n",
	"pandas index":       ",score,size,label\n0,0.5,-12.25,B\n1,0.07,1500,M\n",
	"R row names":        "\"score\" \"size\" \"label\"\n\"1\" 0.5 -12.25 \"B\"\n\"2\" 0.07 1500 \"M\"\n",
	"free text":          "note,score,size,label\n\"a, \"\"b\"\"\nc\",0.5,-12.25,B\n5\" nail; bent,0.07,1500,M\n",
}

func decodeAndParse(text string, opts Options) (*Table, error) {
	data, err := files.Decode([]byte(text), opts.Encoding)
	if err != nil {
		return nil, files.Named("f.csv", err)
	}
	return Parse("f.csv", data, opts)
}

func parse(t *testing.T, text string, opts Options) *Table {
	t.Helper()
	tab, err := decodeAndParse(text, opts)
	if err != nil {
		t.Fatal(err)
	}
	return tab
}

func numbers(tab *Table, col int) (values []float64, err error) {
	values = make([]float64, tab.Rows())
	for row := 0; row < len(values) && err == nil; row++ {
		values[row], err = tab.Number(row, col)
	}
	return values, err
}

func TestSpellingsGiveTheCleanTable(t *testing.T) {
	for name, text := range spellings {
		t.Run(name, func(t *testing.T) {
			tab := parse(t, text, Options{})
			for name, want := range map[string][]float64{"score": {0.5, 0.07}, "size": {-12.25, 1500}} {
				col, err := tab.Find("column", name)
				if err != nil {
					t.Fatal(err)
				}
				if got, err := numbers(tab, col); !cmp.Equal(got, want) {
					t.Errorf("%s = %v, %v; want %v", name, got, err, want)
				}
			}
			labels, err := tab.Labels(tab.Width-1, false)
			if err != nil || !cmp.Equal(labels.Class, []int{0, 1}) || FindClass(labels.Names, "M") != 1 {
				t.Errorf("labels = %v, %v", labels, err)
			}
		})
	}
}

// firstError reads every cell as a number.
func firstError(text string, opts Options) error {
	tab, err := decodeAndParse(text, opts)
	for col := 0; err == nil && col < tab.Width; col++ {
		_, err = numbers(tab, col)
	}
	return err
}

var refusals = []struct {
	text string
	opts Options
	want string
}{
	{text: " \n", want: "f.csv: the file is empty"},
	{text: "a,b\n", want: "no rows"},
	{text: "# only this\n", want: "no rows"},
	{text: "a,b\n1,2\n\n3\n4,5\n", want: "line 4 has 1 column, but the table has 2"},
	{text: "a,b\n1,2\n3,4,5\n4,5\n", want: "line 3 has 3 columns"},
	{text: "a,b,c\n1\n3,4,5\n4,5,6\n", want: "line 2 has 1 column"},
	{text: "1,2\n3,4,5\n4,5,6\n", want: "line 1 is neither a header nor a row"},
	{text: "a,b\n1,5,2,5\n3,5,4,5\n", want: "line 1 is neither"},
	{text: "a,b,c\n1,5,2,5\n3,5,4,5\n", want: "line 1 names 3 columns, but the rows have 4"},
	{text: "a,b\n1,2\n3,\n", want: `line 3, column 2 ("b"): missing value`},
	{text: "a,b\nNA,NA\n3,4\n", want: `line 2, column 1 ("a"): missing value "NA"`},
	{text: "a,b\n1,2\n#N/A,4\n", want: "line 3, column 1"},
	{text: "a,b\n1,x\n3,4\n5,6\n", want: `line 2, column 2 ("b"): "x" is not a number`},
	{text: "a,b\n1,2\n0x10,1_0\n", want: "not a number"},
	{text: "a,b\n1,2\n1e999,inf\n", want: "not finite"},
	{text: "1,x\n3,4\n5,6\n", want: "[header yes]"},
	{text: "0,1,2\n3,4,5\n", want: "[header yes, header no]"},
	{text: "a;b\n1,234;2\n5,678;3\n",
		want: "line 2, column 1 (\"a\"): \"1,234\" may be a decimal or a number of thousands [decimal"},
	{text: "a;b\n1.234;2,5\n", want: "[decimal"},
	{text: "a,b\n1,2\n\"3,4\n", want: "line 3: a quote is never closed"},
	{text: "a,b\n1,2\n\"3\"x,4\n", want: "or text follows it"},
	{text: "a\x00,\x00b\x00", want: "save it as UTF-8 text, and a table as CSV"},
	{text: "a,b\n1,\x00\x00", want: "line 2: binary data"},
	{text: strings.Repeat("1,", MaxColumns+1), opts: Options{Delimiter: ","}, want: "limit of 1048576 columns"},
	{text: "a;b\n1,5;2\n", opts: Options{Decimal: "point"}, want: "decimal mark that was given"},
	{text: "k,a,b\nham,1,2\n#spam,3,4\nham,5,6\n", want: "line 3 starts as a comment does"},
	{text: "#spam,3,4\nham,1,2\n", want: "[comments yes, comments no]"},
	{text: "k,a\n#1,2\n#2,3\n", want: "[comments no]"},
	{text: "400,412,431,1\n" + strings.Repeat("0.5,0.4,0.6,0\n0.1,0.7,0.2,1\n", 5), want: "[header yes, header no]"},
	{text: "2019,2020,2021,1\n" + strings.Repeat("9,4000,70,0\n5000,3,6000,1\n", 5), want: "[header yes, header no]"},
	{text: clean, opts: Options{Skip: 9}, want: "no rows"},
	{text: clean, opts: Options{Skip: -1}, want: "skip"},
	{text: clean, opts: Options{Header: "maybe"}, want: "yes or no"},
	{text: clean, opts: Options{Decimal: "x"}, want: "point or comma"},
	{text: clean, opts: Options{Delimiter: "ab"}, want: "must be comma"},
}

// explain follows a message with the settings that it suggests, in brackets.
func explain(err error) string {
	if remedy, ok := errors.AsType[*fail.Remedy](err); ok {
		return fmt.Sprintf("%v [%s]", err, strings.Join(remedy.Settings, ", "))
	}
	return fmt.Sprint(err)
}

func TestRefusalsNameTheCause(t *testing.T) {
	for _, c := range refusals {
		if err := firstError(c.text, c.opts); !errors.Is(err, model.ErrInvalid) ||
			!strings.Contains(explain(err), c.want) {
			t.Errorf("%.40q: got %v, want bad input with %q", c.text, err, c.want)
		}
	}
}

func TestFirstColumn(t *testing.T) {
	for _, c := range []struct {
		text string
		opts Options
		want []float64
	}{
		{"1\n2\n", Options{}, []float64{1, 2}},
		{"my label\n1\n2\n", Options{}, []float64{1, 2}},
		{"Sizes, in mm\nsize\n1\n2\n", Options{}, []float64{1, 2}},
		{"A title\n1,2\n3,4\n", Options{}, []float64{1, 3}},
		{"0,1,label\n5,6,0\n7,8,1\n", Options{}, []float64{5, 7}},
		{"0,1,2\n3,4,5\n", Options{Header: "yes"}, []float64{3}},
		{"0,1,2\n3,4,5\n", Options{Header: "no"}, []float64{0, 3}},
		{"1,2\n3,4,5\n", Options{Skip: 1}, []float64{3}},
		{"1,234;2\n", Options{Decimal: "comma"}, []float64{1.234}},
		{"1,234;2\n", Options{Decimal: "point"}, []float64{1234}},
		{"1,234;0,5\n", Options{}, []float64{1.234}},
		{"1.234;2\n", Options{}, []float64{1.234}},
		{"a,b\n1,2\n#x,3\n", Options{Comments: "yes"}, []float64{1}},
		{"1:2\n", Options{Delimiter: ":"}, []float64{1}},
	} {
		if got, err := numbers(parse(t, c.text, c.opts), 0); !cmp.Equal(got, c.want) {
			t.Errorf("%q with %+v: got %v, %v; want %v", c.text, c.opts, got, err, c.want)
		}
	}
}
