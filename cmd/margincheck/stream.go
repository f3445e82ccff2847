package main

import "github.com/spf13/cobra"

func streamCommand() *cobra.Command { return &cobra.Command{Use: "stream", Hidden: true} }
