package view

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/sweep"
	"github.com/margincheck/margincheck/internal/study/validation"
)

//go:embed validation_page.html
var pageText string

type page struct {
	validation.League
	Title, Setting, Version string
	Lead                    section
	Parts                   []policyPart
	Command                 []string
}

type policyPart struct {
	*validation.Result
	Sections []section
}

type section struct {
	Title, Caption string
	Tables         []report.Table
	Image          template.URL
}

// ValidationPage returns one HTML file that needs no other. The parameters and
// the policies as typed, if any, give the command that repeats it.
func ValidationPage(v validation.League, params []report.Field, policies []string) (_ []byte, err error) {
	l := league{v}
	p := page{League: v, Title: l.title(), Setting: l.setting(), Version: report.Version}
	p.Lead.Tables = []report.Table{l.ranking(l.Ranking)}
	p.Lead.Caption = "The limit d → ∞. A threshold is the margin at which the chance of a query is half its largest. " +
		"One beyond 4 is drawn at 4."
	if params != nil {
		p.Command = commandLine(params, policies)
	}
	if p.Lead.Image, err = inlineImage(l.figure("")); err != nil {
		return nil, err
	}
	for _, r := range l.Policies {
		sections, err := l.sections(r)
		if err != nil {
			return nil, err
		}
		p.Parts = append(p.Parts, policyPart{r, sections})
	}
	var out bytes.Buffer
	err = template.Must(template.New("page").Parse(pageText)).Execute(&out, p)
	return out.Bytes(), err
}

func (l league) sections(r *validation.Result) (sections []section, _ error) {
	if tables := l.tuning(r.Tuning); tables != nil {
		sections = append(sections, section{Title: "Tuning", Tables: tables})
	}
	for _, study := range r.Studies {
		image, err := inlineImage(convergenceFigure("", study.Study))
		if err != nil {
			return nil, err
		}
		engine, kernel := simulators(study.Study)
		sections = append(sections, section{
			Title:   fmt.Sprintf("Convergence (inputs: %s; %s engine, %s kernel)", study.Inputs, engine, kernel),
			Caption: "How the runs concentrate as d grows.", Tables: ConvergenceTables(study.Study), Image: image,
		})
	}
	return sections, nil
}

func inlineImage(figure chart.Figure) (template.URL, error) {
	figure, err := Layout{}.Apply(figure)
	if err != nil {
		return "", err
	}
	png, err := chart.Bytes(figure, "png") // An SVG would need its font from the reader's machine.
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png)), err
}

// commandLine writes the parameters for a POSIX shell, each flag with its value.
func commandLine(params []report.Field, policies []string) []string {
	words := []string{"margincheck validate"}
	for _, field := range params {
		flag, values := "--"+strings.ReplaceAll(field.Name, "_", "-"), []string{field.Value.String()}
		if field.Name == "policy" {
			values = policies
		}
		for _, value := range values {
			if value == "true" {
				words = append(words, flag)
			} else if value != "false" {
				words = append(words, flag+" "+sweep.ShellQuote(value))
			}
		}
	}
	return words
}
