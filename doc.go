// Package margincheck is the verification suite for the theory of online active
// learning. It holds no code of its own. Start with these:
//
//   - model: problems, rules and policies
//   - theory and asymptotics: the limit d → ∞, and its large-time laws
//   - sim: SGD at finite d
//   - verify: convergence studies; verify/policytest checks a policy of your own
//
// The command is cmd/margincheck.
package margincheck
