package view

import (
	"strings"
	"testing"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/study/validation"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
)

func TestTheUsersTextStaysText(t *testing.T) {
	const text = `schedule:</title><b id="x">it's`
	path := []validation.Step{{Point: model.Point{Norm2: 1}}, {Point: model.Point{T: 1, Norm2: 1, Cost: 1}}}
	policy := &validation.Result{
		Problem: model.Problem{Policy: model.All{}}, Name: text, Policy: text, Path: path, Final: path[1].Point,
	}
	v := validation.League{
		Task: control.Task{Objective: control.Cost, Horizon: 1}, Warnings: []string{text},
		Policies: []*validation.Result{policy}, Ranking: []*validation.Result{policy},
	}
	params := []report.Field{
		{Name: "force", Value: report.Bool(false)},
		{Name: "input_dims", Value: report.ListOf([]int{2, 3}, report.Int)},
		{Name: "policy", Value: report.Text(text)},
	}
	page, err := ValidationPage(v, params, []string{text})
	if err != nil || strings.Contains(string(page), "<b ") || strings.Count(string(page), "&lt;b id=") != 6 {
		t.Errorf("error %v; want the text escaped in the title, headings, answer, warning and command", err)
	}
	want := `margincheck validate --input-dims 2,3 --policy 'schedule:</title><b id="x">it'\''s'`
	if got := strings.Join(commandLine(params, []string{text}), " "); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
