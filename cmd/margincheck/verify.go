package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims"
)

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [REGEXP]",
		Short: "Check every claim, and show SGD concentrating on its limit",
		Long: `Check every claim, or those whose id matches the expression.

The exit status is 0 if all pass, 1 if any fails, and 3 if none fails but some
are unresolved. VERIFY.md explains the claims and their tolerances.`,
		Example: `  margincheck verify
  margincheck verify --details limit/adatron-inner
  margincheck verify --full --format json`,
		Args: cobra.MaximumNArgs(1),
	}
	random, output := addRandomFlags(cmd), addOutputFlags(cmd, "")
	full := cmd.Flags().Bool("full", false, "run the full tier: heavy claims, and sharper checks")
	list := cmd.Flags().Bool("list", false, "list the claims without running them")
	details := cmd.Flags().Bool("details", false, "show every comparison, and every convergence table")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		pattern := strings.Join(args, "")
		selected, err := selectClaims(pattern, *full || *list)
		if err != nil {
			return err
		}
		settings := append(params(cmd, "details"), report.Field{Name: "regexp", Value: report.Text(pattern)})
		if *list {
			r := view.ClaimList(selected)
			r.Params = settings
			return output.emit(cmd, r, nil)
		}
		show, clear := progress(cmd)
		var done float64
		env := verify.Env{Seed: random.seed, Full: *full, Workers: random.workers}
		results, err := verify.Run(cmd.Context(), selected, env, func(verify.Result) {
			done++
			show(done / float64(len(selected)))
		})
		clear()
		if err != nil {
			return err
		}
		r, verdict := view.ClaimResults(results, *details)
		r.Params = settings
		if err := output.emit(cmd, r, nil); err != nil {
			return err
		}
		return exitWith(verdict)
	}
	return cmd
}

func selectClaims(pattern string, full bool) ([]verify.Claim, error) {
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fail.Invalid("%q is not a regular expression: %v", pattern, err)
	}
	selected := slices.DeleteFunc(claims.All(), func(c verify.Claim) bool { return !expression.MatchString(c.ID) })
	hint := "verify --list shows the ids"
	if len(selected) > 0 && !full {
		hint = fmt.Sprintf("%d match in the full tier, so add --full", len(selected))
		selected = slices.DeleteFunc(selected, func(c verify.Claim) bool { return c.FullOnly })
	}
	if len(selected) == 0 {
		return nil, fail.Invalid("no claim matches %s; %s", strconv.Quote(pattern), hint)
	}
	return selected, nil
}
