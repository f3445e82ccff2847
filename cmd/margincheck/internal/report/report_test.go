package report

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"regexp"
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
		plain, brackets := Noisy(c.x, c.se).String(), WithError(c.x, c.se).String()
		if plain != c.plain || brackets != c.brackets {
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
		"latex": {
			`\caption{\# `, `\label{tab:c}`,
			`$=a|b$ \textless{}i\textgreater{}\textbackslash{}x\{1\}\$\_\& {[}2J `, ` & $-0.333333$ & -- \\`,
		},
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
	row := decoded.Rows[0]
	if decoded.Schema != 2 || row.Name != hostile || *row.Value != -1.0/3 || row.None != nil {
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

func written(t *testing.T, r Report, format string) string {
	t.Helper()
	var out strings.Builder
	if err := r.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEachColumnGoesToItsReaders(t *testing.T) {
	var table Table
	row := table.Row()
	row.Data("price", Number(0.1))
	row.AddAs("mean_cost", "cost", WithError(0.58357, 0.004))
	row.Show("note", Text("best"))
	row = table.Row()
	row.Add("extra", Int(7))
	row.Data("price", Number(0.2))
	r := Report{Rows: table}
	for format, want := range map[string]string{
		"csv":      "price,mean_cost,extra\n0.1,0.58357,\n0.2,,7\n",
		"markdown": "| cost | note | extra |\n| --: | --- | --: |\n| 0.584(4) | best | - |\n| - | - | 7 |\n",
	} {
		if got := written(t, r, format); got != want {
			t.Errorf("%s:\n%swant\n%s", format, got, want)
		}
	}
}

func TestLatexSetsMathematics(t *testing.T) {
	for text, want := range map[string]string{
		"grows as 0.31 t^0.447":         `grows as $0.31 t^{0.447}$.`,
		"η = 1, q0 = 1e-06, inner:1":    `$\eta = 1$, $q_{0} = 10^{-6}$, inner:1.`,
		"as d^(-1/2) or ln t, as d → ∞": `as $d^{-1/2}$ or $\ln t$, as $d \to \infty$.`,
		"K/(t√q) and R̂ and d⁻¹":        `$K/(t\sqrt{q})$ and $\hat R$ and $d^{-1}$.`,
		"a log of 20 runs with --d":     `a log of 20 runs with -{}-d.`,
		`the $\kappa_0^2$ rule`:         `the $\kappa_0^2$ rule.`,
		`$\input{x}$ costs $5 or $6`:    `\$\textbackslash{}input\{x\}\$ costs \$5 or \$6.`,
		"cafe\u0301":                    "café.",
	} {
		if got := written(t, Report{Heading: text}, "latex"); !strings.Contains(got, `\caption{`+want+"}") {
			t.Errorf("%s gives\n%swant %s", text, got, want)
		}
	}
	if got := written(t, Report{Heading: "да"}, "latex"); !strings.HasPrefix(got, "% This needs LuaLaTeX") {
		t.Errorf("Cyrillic gives\n%s", got)
	}
}

func TestLatexGivesAColumnOnePrecision(t *testing.T) {
	for want, column := range map[string][]Value{
		"0.5 1.0 20.0":             {Number(0.5), Int(1), Number(20)},
		"12.3457 0.1235 0.5000":    {Number(12.345678), Number(0.1234567), Number(0.5)},
		"123.457 0.001 0.000":      {Number(123.45678), Number(0.001), Number(0)},
		"2.346(30) 0.584(4) 1.000": {WithError(2.3456, 0.03), WithError(0.58357, 0.004), WithError(1, 0)},
		"0.5 2{\\times}10^{-9}":    {Number(0.5), Number(2e-9)},
	} {
		table := Table{Columns: []string{"value"}}
		for _, v := range column {
			table.Add(v)
		}
		source := written(t, Report{Rows: table}, "tabular")
		cells := regexp.MustCompile(`\$.*\$`).FindAllString(source, -1)
		got := strings.ReplaceAll(strings.Join(cells, " "), "$", "")
		if got != want || !strings.HasPrefix(source, `\begin{tabular}`) {
			t.Errorf("got %s, want %s, in\n%s", got, want, source)
		}
	}
}
