package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/verify/claims"
)

func needLatex(t *testing.T) {
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("there is no pdflatex")
	}
	t.Parallel()
}

// compileArticle requires that pdflatex sets the body with no error, no overfull box and no unknown label.
// go test -artifacts keeps the pages.
func compileArticle(t *testing.T, folder, option, preamble, body string) {
	t.Helper()
	document := "\\documentclass[" + option + "]{article}\n" + preamble + "\\begin{document}\n" + body + "\\end{document}\n"
	if err := os.WriteFile(filepath.Join(folder, option+".tex"), []byte(document), 0o666); err != nil {
		t.Fatal(err)
	}
	var log []byte
	var err error
	for range 2 { // The second run finds the labels.
		tex := exec.Command("pdflatex", "-interaction=nonstopmode", "-no-shell-escape", option+".tex")
		tex.Dir = folder
		log, err = tex.Output()
	}
	fault := regexp.MustCompile(`(?m)^(!|Overfull|.*(Float too large|undefined|multiply defined)).*\n.*`)
	if faults := fault.FindAllString(string(log), 10); err != nil || faults != nil {
		t.Errorf("pdflatex, %s: %v\n%s", option, err, strings.Join(faults, "\n"))
	}
}

// writeOutputs runs a command for its files. A small study may be unresolved, which is no matter here.
func writeOutputs(t *testing.T, args []string, outputs ...string) {
	t.Helper()
	for _, path := range outputs {
		args = append(args, "--output", path)
	}
	var stderr strings.Builder
	if status := run(t.Context(), args, io.Discard, &stderr); status != exitDone && status != exitUnresolved {
		t.Fatalf("%v: status %d: %s", args, status, &stderr)
	}
}

func TestResultsGoIntoATwoColumnPaperAsTheyAre(t *testing.T) {
	needLatex(t)
	folder := t.ArtifactDir()
	in := func(name string) string { return filepath.Join(folder, name) }
	size := []string{"--dims", "32,128", "--runs", "60"}
	writeOutputs(t, append([]string{"converge", "--policy", "myopic-cost", "--horizon", "2"}, size...),
		in("convergence.tex"))
	writeOutputs(t, append([]string{
		"validate", "--horizon", "2", "--policy", "Shrinking band=expr:abs(margin) < 3/(1+t)",
		"--policy", `$\kappa = 1$=inner:1`, "--plot-panel", "1", "--plot-size", "3.1x3in", "--plot-title", "",
	}, size...), in("league.tex"), in("league.png"))

	// The standard phase diagram, on a coarser grid.
	phases, err := os.ReadFile("../../sweeps/phase-diagram.toml")
	if err != nil {
		t.Fatal(err)
	}
	coarse := regexp.MustCompile(`(?s)\[grid\].*\[flags\]`).
		ReplaceAllString(string(phases), "[grid]\ndelta = '0.15:0.35:0.1'\neta = [1.5, 4]\n[flags]")
	if err := os.WriteFile(in("phases.toml"), []byte(coarse), 0o666); err != nil {
		t.Fatal(err)
	}
	writeOutputs(t, []string{"sweep", "run", in("phases.toml"), "--out", t.TempDir(), "--plot-size", "3.1x2.8in"},
		in("phases.pdf"))

	compileArticle(t, folder, "twocolumn", "\\usepackage{graphicx}\n", `
See Tables~\ref{tab:convergence} and~\ref{tab:league}.
\input{convergence}
\input{league}
\begin{figure}\includegraphics{league.png}\caption{The league.}\end{figure}
\begin{figure}\includegraphics{phases.pdf}\caption{The phases.}\end{figure}
`)
	for _, name := range []string{"convergence.tex", "league.tex"} {
		source, _ := os.ReadFile(in(name))
		if word := regexp.MustCompile(`kernel|textasciicircum|textbackslash`).Find(source); word != nil {
			t.Errorf("%s holds %s", name, word)
		}
	}
}

func TestEveryCommandFitsAnArticle(t *testing.T) {
	needLatex(t)
	folder := t.ArtifactDir()
	var body strings.Builder
	for i, args := range [][]string{
		{"limit", "--times", "0,1e-9,1:50:1,1e6", "--m0", "-0.5",
			"--policy", "expr:abs(margin)<(3.00000001-0.00000001*exp(-t^2))/(1+t)*(5%2)||false&&true"},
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
		name := fmt.Sprint(args[0], i)
		writeOutputs(t, args, filepath.Join(folder, name+".tex"), filepath.Join(folder, name+".json"))
		body.WriteString("\\section*{" + args[0] + "}\n\\input{" + name + "}\\clearpage\n")
	}
	// Every symbol that a claim's text can put in a table, and letters that users' names may hold.
	sides := report.Table{Columns: []string{"sides", "source"}}
	for _, c := range claims.All() {
		sides.Add(report.Text(c.Sides[0]+" / "+c.Sides[1]), report.Text(c.Source))
	}
	sides.Add(report.Text("zakażony ząb, Đorđe, þ, «Γ» ✓"), report.Text("cafe\u0301 a^2^3 ^ √ x₁² $y_1$"))
	if err := (report.Report{Command: "claims", Rows: sides}).Write(&body, "latex"); err != nil {
		t.Fatal(err)
	}
	for _, option := range []string{"onecolumn", "twocolumn"} {
		compileArticle(t, folder, option, "", body.String())
	}
}
