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
	Title, Setting, Version string
	Verdict                 verify.Verdict
	Answers                 []answer
	Lead                    section
	Warnings, Command       []string
	Policies                []policyPart
}

type answer struct{ Policy, Text string }

type policyPart struct {
	Policy   string
	Rows     []validation.Row
	Sections []section
}

type section struct {
	Title, Caption string
	Tables         []report.Table
	Image          template.URL
}

// ValidationPage returns one HTML file that needs no other. The parameters, if any, give the command that repeats it.
func ValidationPage(v validation.League, params []report.Field) (_ []byte, err error) {
	l := league{v}
	p := page{
		Title: "Validation of " + l.Last().Policy, Setting: fmt.Sprintf("%s, to t = %g", l.setting(), l.Task.Horizon), Version: report.Version,
		Verdict: l.Verdict(), Warnings: l.Warnings,
		Lead: section{
			Tables:  []report.Table{l.ranking()},
			Caption: "The limit d → ∞. A threshold is where the chance of a query is half its largest, and is drawn at 4 if it lies beyond.",
		},
	}
	if !l.lone() {
		p.Title = fmt.Sprintf("A league of %d policies", len(l.Results))
	}
	if params != nil {
		p.Command = commandLine(params)
	}
	if p.Lead.Image, err = inlineImage(l.figure("")); err != nil {
		return nil, err
	}
	for _, row := range l.Standings() {
		if row.Index < 0 {
			continue
		}
		part, err := l.policyPart(l.Results[row.Index])
		if err != nil {
			return nil, err
		}
		p.Answers, p.Policies = append(p.Answers, answer{part.Policy, l.Answer(row.Index)}), append(p.Policies, part)
	}
	layout, err := template.New("page").Parse(pageText)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = layout.Execute(&out, p)
	return out.Bytes(), err
}

func (l league) policyPart(r validation.Result) (_ policyPart, err error) {
	part := policyPart{Policy: r.Policy, Rows: l.Rows(r)}
	if tables := l.tuning(r, 10); tables != nil {
		part.Sections = append(part.Sections, section{Title: "Tuning", Tables: tables})
	}
	for _, study := range r.Studies {
		s := section{Title: fmt.Sprintf("Convergence (inputs: %s; %s)", study.Inputs, machinery(study.Plans...)), Tables: extrapolationTables(study.Extrapolation)}
		if study.Extrapolation == nil {
			s.Tables, s.Caption = ConvergenceTables(study.Study), "The distance of a run from the limit, against d."
			if s.Image, err = inlineImage(convergenceFigure("", study.Study)); err != nil {
				return part, err
			}
		}
		part.Sections = append(part.Sections, s)
	}
	return part, nil
}

func inlineImage(figure chart.Figure) (template.URL, error) {
	figure, err := Layout{}.Apply(figure)
	if err != nil {
		return "", err
	}
	png, err := chart.Bytes(figure, "png") // An SVG would need its font from the reader's machine.
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png)), err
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
