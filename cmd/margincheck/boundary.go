package main

import "github.com/spf13/cobra"

func boundaryCommand() *cobra.Command { return &cobra.Command{Use: "boundary", Hidden: true} }
