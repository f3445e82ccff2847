package main

import "github.com/spf13/cobra"

func twoLayerCommand() *cobra.Command { return &cobra.Command{Use: "twolayer", Hidden: true} }
