package workbench

import (
	"io"
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/verify"
)

var errEmptyStudy = fail.Invalid("the study is empty: it must come from verify.Judge or verify.Converge")

// WriteStudy writes the tables of a study as the command judge does, in a format such as "table", "json" or "latex".
func WriteStudy(w io.Writer, study verify.Study, format string) error {
	if study.Orders == nil {
		return errEmptyStudy
	}
	r := view.Study("", study)
	r.Command = "judge"
	r.Set("warnings", append([]string{}, study.Warnings...))
	r.Notes = slices.Concat(study.Warnings, r.Notes)
	return r.Write(w, format)
}

// PlotStudy draws a study as the command judge does, in an .svg, .png or .pdf file.
func PlotStudy(path string, study verify.Study) error {
	if study.Orders == nil {
		return errEmptyStudy
	}
	return saveFigure(path, view.Study("", study), nil)
}
