package main

import (
	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

func limitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "limit",
		Short: "Solve the ODE that SGD follows as d → ∞",
		Example: `  margincheck limit --policy band:0.5,1.5 --horizon 30
  margincheck limit --policy myopic-cost --eta 2 --horizon 1e12 --plot limit.svg`,
		Args: cobra.NoArgs,
	}
	setting, clock := addProblemFlags(cmd), addTimeFlags(cmd)
	output := addOutputFlags(cmd, "each quantity against time")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		times, err := clock.grid(cmd)
		if err != nil {
			return err
		}
		p, err := setting.problem(cmd, clock.horizon)
		if err != nil {
			return err
		}
		limit, err := theory.Limit(cmd.Context(), p, times)
		if err != nil {
			return err
		}
		var smooth theory.Trajectory // Solved apart, so that a plot changes no digit of the table.
		if output.plot != "" {
			if smooth, err = theory.Limit(cmd.Context(), p, timegrid.Dense(times)); err != nil {
				return err
			}
		}
		warn(cmd, limit.Warnings...)
		warnOfGrowth(cmd, p, limit.Points[len(times)-1])

		column := func(points []model.Point) report.Table {
			return quantityTable("", times, func(i int, q model.Quantity) report.Value { return report.Number(points[i].Get(q)) })
		}
		heading := "The limit d → ∞: " + setting.String()
		return output.emit(cmd, report.Report{
			Params: params(cmd, clock.unused()), Heading: heading, Rows: column(limit.Points),
			Extra: []report.Field{{Name: "error_estimates", Value: column(limit.Errors).Objects()}},
		}, func() chart.Figure {
			return trajectoryFigure(heading, clock.horizon, func(q model.Quantity) []chart.Series {
				return []chart.Series{curve(smooth.Points, q)}
			})
		})
	}
	return cmd
}
