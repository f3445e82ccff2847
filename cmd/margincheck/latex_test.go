package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/verify/claims"
)

func TestLatexFitsAnArticle(t *testing.T) {
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("there is no pdflatex")
	}
	t.Parallel()
	var body strings.Builder
	for _, args := range [][]string{
		{"limit", "--times", "0,1e-9,1:50:1,1e6", "--m0", "-0.5", "--policy", "expr:abs(margin)<(3.00000001-0.00000001*exp(-t^2))/(1+t)*(5%2)||false&&true"},
		{"simulate", "--d", "50", "--runs", "20"},
		{"converge", "--dims", "32,64", "--runs", "10", "--times", "0.5,1"},
		{"laws", "--runs", "0", "--rule", "logistic"},
		{"optimize", "--delta", "0.2,0.3", "--horizon", "3", "--blocks", "2"},
		{"validate", "--policy", "expr:abs(margin) < 3/(1+t)", "--horizon", "2", "--dims", "32,64", "--runs", "50"},
		{"stream", "--d", "20", "--horizon", "5", "--policy", "random-uncertainty:0.5,0.01,1", "--policy", "inner"},
		{"bound", "--n", "1e6", "--epsilon", "0.01"},
		{"bound", "coverage", "--dims", "10", "--n", "100", "--runs", "400"},
		{"twolayer", "--d", "20", "--steps", "50", "--runs", "2", "--samples", "1000"},
		{"boundary", "../../docs/examples/scores.csv"},
		{"selftrain", "--runs", "2", "--epochs", "1"},
		{"verify", "--list"},
		{"verify", "--details", "^bounds/values"},
	} {
		// A small study may be unresolved, which is a status but no matter here.
		out, err := exec.Command("margincheck", append(args, "--format", "latex")...).Output()
		if !strings.HasPrefix(string(out), `\begin{table}`) {
			t.Fatalf("%v: %v: %.200s", args, err, out)
		}
		body.WriteString("\\section*{" + args[0] + "}\n" + string(out) + "\\clearpage\n")
	}
	// Every symbol that a claim's text can put in a table.
	sides := report.Table{Columns: []string{"sides", "source"}}
	for _, c := range claims.All() {
		sides.Add(report.Text(c.Sides[0]+" / "+c.Sides[1]), report.Text(c.Source))
	}
	if err := (report.Report{Rows: sides}).Write(&body, "latex"); err != nil {
		t.Fatal(err)
	}

	folder := t.ArtifactDir() // go test -artifacts keeps the page.
	document := "\\documentclass{article}\n\\begin{document}\n" + body.String() + "\\end{document}\n"
	if err := os.WriteFile(filepath.Join(folder, "page.tex"), []byte(document), 0o666); err != nil {
		t.Fatal(err)
	}
	tex := exec.Command("pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "page.tex")
	tex.Dir = folder
	log, err := tex.Output()
	if faults := regexp.MustCompile(`(?m)^(!|Overfull|.*Float too large).*\n.*`).FindAllString(string(log), 10); err != nil || faults != nil {
		t.Errorf("pdflatex: %v\n%s", err, strings.Join(faults, "\n"))
	}
}
