#!/usr/bin/env bash
# check.sh MPIEXEC FLAG LBM: each case must pass its own check, with one checksum for any number of ranks.
set -euo pipefail
launcher=("$1" "$2")
lbm=$3
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

run() { "${launcher[@]}" "$1" "$lbm" --size 26 --steps 40 "${@:2}" | tail -n 1; }

vortex=$(run 1)
cavity=$(run 1 --case cavity --output "$folder/one")
[[ $vortex == "checksum "* && $vortex != "$cavity" ]]
[[ $(run 3) == "$vortex" ]]
[[ $(run 4 --case cavity --output "$folder/four") == "$cavity" ]]
cmp "$folder/one.vti" "$folder/four.vti"
[[ $(head -c 4 "$folder/four.png" | tail -c 3) == PNG ]]
