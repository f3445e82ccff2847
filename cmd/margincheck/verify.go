package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims"
)

func verifyCommand() *command {
	c := newCommand(&cobra.Command{
		Use:   "verify [REGEXP]",
		Short: "Check every claim, and show SGD concentrating on its limit",
		Long: `Check every claim, or those whose id matches a regular expression.

A claim computes one result in two independent ways, and compares them. With no
expression, the output has a line for each area, the main results, and any claim
that did not pass. With one, such as ".", it has a line for each claim.

The exit status is 0 if all pass, 1 if any fails, and 3 if none fails but some
are unresolved. VERIFY.md explains the claims and their tolerances.`,
		Example: `  margincheck verify
  margincheck verify laws/
  margincheck verify --details limit/adatron-inner
  margincheck verify --full --format json`,
		Args: cobra.MaximumNArgs(1),
	})
	var env verify.Env
	addRandomFlags(c, &env.Seed, &env.Workers)
	c.Flags().BoolVar(&env.Full, "full", false, "run the full tier: heavy claims, and sharper checks")
	list := c.Flags().Bool("list", false, "list the claims without running them")
	details := c.Flags().Bool("details", false, "show every comparison, and every convergence table")
	c.addOutputFlags("")

	var pattern string
	var selected []verify.Claim
	c.prepare = func(_ context.Context, args []string) (err error) {
		pattern = strings.Join(args, "")
		c.arguments.Set("regexp", pattern)
		selected, err = selectClaims(pattern, env.Full || *list)
		return err
	}
	c.run = func(ctx context.Context) (*view.Result, error) {
		if *list {
			return view.ClaimList(selected), nil
		}
		var done float64
		results, err := verify.Run(ctx, selected, env, func(verify.Result) {
			done++
			c.progress(done / float64(len(selected)))
		})
		if err != nil {
			return nil, err
		}
		return view.ClaimResults(results, pattern != "" || *details, *details), nil
	}
	return c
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
		return nil, fail.Invalid("no claim matches %q; %s", pattern, hint)
	}
	return selected, nil
}
