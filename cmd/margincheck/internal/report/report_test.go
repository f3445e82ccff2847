package report

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestNoiseSetsTheDigits(t *testing.T) {
	for _, c := range []struct {
		x, se           float64
		plain, brackets string
	}{
		{0.58357, 0.0042, "0.584", "0.584(4)"},
		{0.58357, 0.00097, "0.584", "0.584(1)"},
		{-0.0003, 0.002, "0.000", "0.000(2)"},
		{1.98677e-12, 3e-15, "1.987e-12", "1.987(3)e-12"},
		{123456, 240, "1.235e5", "1.235(2)e5"},
		{1e-9, 4e-7, "0", "0(4)e-7"},
		{1.0 / 3, 1e-15, "0.3333333", "0.3333333"},
		{2, 0, "2", "2"},
		{2, math.NaN(), "2", "2"},
		{math.NaN(), 1, "-", "-"},
	} {
		if plain, brackets := Noisy(c.x, c.se).String(), WithError(c.x, c.se).String(); plain != c.plain || brackets != c.brackets {
			t.Errorf("%g ± %g shows as %s and %s, want %s and %s", c.x, c.se, plain, brackets, c.plain, c.brackets)
		}
	}
}

const hostile = "=a|b <i>\\x{1}$_&\x1b[2J\n\"η\""

func render(t *testing.T, format string) string {
	t.Helper()
	rows := Table{Columns: []string{"name", "value", "none"}}
	rows.Add(Text(hostile), Number(-1.0/3), Number(math.Inf(1)))
	var out strings.Builder
	if err := (Report{Command: "c", Heading: "# " + hostile, Rows: rows}).Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextStaysText(t *testing.T) {
	for format, wanted := range map[string][]string{
		"table":    {`=a|b <i>\x{1}$_& [2J "η"  -0.333333     -`},
		"markdown": {`\# =a`, `| =a\|b &lt;i&gt;\\x{1}\$\_&amp; \[2J "η" | -0.333333 | - |`},
		"latex":    {`\caption{\# =a`, `=a\textbar{}b \textless{}i\textgreater{}\textbackslash{}x\{1\}\$\_\& {[}2J "$\eta${}" & $-0.333333$ & -- \\`},
	} {
		for _, want := range wanted {
			if got := render(t, format); !strings.Contains(got, want) {
				t.Errorf("%s lacks %s:\n%s", format, want, got)
			}
		}
	}
}

func TestMachineFormatsKeepEveryDigit(t *testing.T) {
	records, err := csv.NewReader(strings.NewReader(render(t, "csv"))).ReadAll()
	if err != nil || strings.Join(records[1], ";") != "'"+hostile+";-0.3333333333333333;" {
		t.Errorf("CSV: %q, %v", records, err)
	}
	var decoded struct {
		Schema int
		Rows   []struct {
			Name        string
			Value, None *float64
		}
	}
	if err := json.Unmarshal([]byte(render(t, "json")), &decoded); err != nil {
		t.Fatal(err)
	}
	if row := decoded.Rows[0]; decoded.Schema != 2 || row.Name != hostile || *row.Value != -1.0/3 || row.None != nil {
		t.Errorf("JSON: %+v", decoded)
	}
}

func TestLongTextWrapsToTheScreen(t *testing.T) {
	rows := Table{Columns: []string{"id", "statement", "n"}}
	rows.Add(Text("area/name"), Text(strings.Repeat("θ falls. ", 30)), Int(12345))
	var out strings.Builder
	if err := (Report{Rows: rows}).Write(&out, "table"); err != nil || strings.Count(out.String(), "falls") != 30 {
		t.Fatalf("%v:\n%s", err, &out)
	}
	for line := range strings.SplitSeq(out.String(), "\n") {
		if utf8.RuneCountInString(line) > lineWidth {
			t.Errorf("too wide: %s", line)
		}
	}
}
