package view

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"regexp"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/study/validation"
	"github.com/margincheck/margincheck/verify"
)

//go:embed validation_page.html
var pageText string

type page struct {
	Policy, Setting, Version string
	Command                  []string
	Verdict                  verify.Verdict
	Rows                     []validation.Row
	Warnings                 []string
	Sections                 []section
}

type section struct {
	Title, Caption string
	Tables         []report.Table
	Image          template.URL
}

// ValidationPage returns one HTML file that needs no other. The parameters give the command that repeats it.
func ValidationPage(v validation.Result, params []report.Field) ([]byte, error) {
	p := page{
		Policy: v.Policy, Command: commandLine(params), Version: report.Version,
		Setting: fmt.Sprintf("%s, to t = %g", setting(v.Task.Problem, fmt.Sprintf("Δ = %g", v.Task.Problem.Delta)), v.Task.Horizon),
		Verdict: v.Verdict(), Rows: v.Rows(), Warnings: v.Warnings,
	}
	first := section{Title: "Against the tuned families", Caption: "The limit d → ∞, beside " + v.Ranking.BestName() + "."}
	if first.Tables = append(first.Tables, ranking(v)); len(v.Tuning) > 0 {
		first.Tables = append(first.Tables, tuning(v, 20))
	}
	if err := p.add(first, validationFigure("", v)); err != nil {
		return nil, err
	}
	for _, s := range v.Studies {
		err := p.add(section{
			Title:   fmt.Sprintf("Convergence (inputs: %s)", s.Inputs),
			Caption: fmt.Sprintf("The distance of a run from the limit, against d (%s).", machinery(s.Plans...)),
			Tables:  ConvergenceTables(s.Study),
		}, convergenceFigure("", s.Study))
		if err != nil {
			return nil, err
		}
	}
	layout, err := template.New("page").Parse(pageText)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = layout.Execute(&out, p)
	return out.Bytes(), err
}

func (p *page) add(s section, figure chart.Figure) error {
	png, err := chart.Bytes(figure, "png") // An SVG would need its font from the reader's machine.
	s.Image = template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png))
	p.Sections = append(p.Sections, s)
	return err
}

var plainWord = regexp.MustCompile(`^[\w.,:+/-]+$`)

// commandLine writes the parameters for a POSIX shell, each flag with its value.
func commandLine(params []report.Field) []string {
	words := []string{"margincheck validate"}
	for _, field := range params {
		flag, value := "--"+strings.ReplaceAll(field.Name, "_", "-"), field.Value.String()
		switch {
		case value == "false":
		case value == "true":
			words = append(words, flag)
		case plainWord.MatchString(value):
			words = append(words, flag+" "+value)
		default:
			words = append(words, flag+" '"+strings.ReplaceAll(value, "'", `'\''`)+"'")
		}
	}
	return words
}
