package main

import "github.com/spf13/cobra"

func lawsCommand() *cobra.Command { return &cobra.Command{Use: "laws", Hidden: true} }
