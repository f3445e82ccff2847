package main

import "github.com/spf13/cobra"

func selfTrainCommand() *cobra.Command { return &cobra.Command{Use: "selftrain", Hidden: true} }
