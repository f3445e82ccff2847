#!/usr/bin/env bash
# Regenerates the standard figures, each with its table. Run it again to resume.
#
#   bash sweeps/figures.sh FOLDER [svg|png|pdf]
set -euo pipefail

if (($# < 1 || $# > 2)); then
  echo "usage: bash sweeps/figures.sh FOLDER [svg|png|pdf]" >&2
  exit 2
fi
mkdir -p -- "$1"
out=$(cd -- "$1" && pwd)
format=${2:-svg}
cd "$(dirname "$0")"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
go build -o "$scratch/margincheck" ../cmd/margincheck

figure() {
  local name=$1
  shift
  "$scratch/margincheck" "$@" --plot "$out/$name.$format" --output "$out/$name.csv" >/dev/null
  echo "$out/$name.$format"
}

sweep() { figure "$1" sweep run "$1.toml" --out "$out/cells-$1" "${@:2}"; }

sweep concentration
sweep error-budget --plot-ylabel 'error $\varepsilon$'
sweep cost-delta --plot-ylabel 'cost $M + \Delta Q$'
sweep phase-diagram
figure one-run simulate --engine vector --d 1000 --runs 1
figure margins optimize --budget 0.3 --eta 0.5 --q0 0.15 --horizon 20
figure policies stream --eta 2 --delta 0.2 \
  --policy random --policy inner --policy k-over-t --policy cesa-bianchi --policy exp --policy halving --policy myopic-cost
figure laws-adatron laws --eta 2 --delta 0.1
figure laws-logistic laws --rule logistic --delta 0.1
figure two-layer twolayer
