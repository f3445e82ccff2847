package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/mixturefile"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/internal/study/forecast"
	"github.com/margincheck/margincheck/model"
)

func (f *streamFlags) needsModel() bool {
	return f.forecast || f.comparison.StreamRows > 0 || f.saveMixture != "" || f.lineup.Undesigned != nil
}

func (f *streamFlags) checkForecasting(c *command) error {
	if !f.forecast {
		c.omit("forecast")
	}
	if n := len(f.lineup.Undesigned); f.save != "" && n != 1 {
		return fail.Invalid("--save needs --policy designed once and one --delta, and this run designs %d", n)
	}
	if !f.needsModel() {
		return nil
	}
	err := forecast.Check(f.comparison.Source)
	if f.comparison.StreamRows > 0 {
		return cmp.Or(forecast.CheckPilot(f.comparison.Source, f.lineup.Contests), err)
	}
	return err
}

// fitAndDesign gives each designed method its schedule.
func (f *streamFlags) fitAndDesign(ctx context.Context, c *command) (err error) {
	if !f.needsModel() {
		return nil
	}
	o, undesigned := f.comparison.Options, f.lineup.Undesigned
	f.model, err = forecast.New(f.comparison.Source, o.Budget)
	if err != nil {
		return err
	}
	f.model.Rows = cmp.Or(f.comparison.StreamRows, f.model.Rows)
	c.warn(f.model.Warnings()...)
	return parallel.Ordered(ctx, len(undesigned), o.Workers,
		func(ctx context.Context, i int) (model.Schedule, error) {
			return f.model.Design(ctx, *undesigned[i].Learner, undesigned[i].Delta)
		},
		func(i int, designed model.Schedule) error {
			undesigned[i].Policy = designed
			return nil
		})
}

// saveFiles writes what was asked for, and notes that in the result.
func (f *streamFlags) saveFiles(r *view.Result) error {
	if f.save != "" {
		if err := f.saveDesign(r); err != nil {
			return err
		}
	}
	if f.saveMixture != "" {
		if err := mixturefile.Write(f.saveMixture, *f.model.Mixture); err != nil {
			return err
		}
		r.Notes = append(r.Notes, fmt.Sprintf("Saved the mixture in %s. To simulate one epoch, use --horizon %.6g.",
			f.saveMixture, float64(f.model.Rows)/float64(f.model.D)))
	}
	return nil
}
