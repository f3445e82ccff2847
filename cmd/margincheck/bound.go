package main

import "github.com/spf13/cobra"

func boundCommand() *cobra.Command { return &cobra.Command{Use: "bound", Hidden: true} }
