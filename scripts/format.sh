#!/usr/bin/env bash
# Runs clang-format, with the given options, on every C++ and CUDA file that git does not ignore.
set -euo pipefail
cd "$(dirname "$0")/.."

git ls-files --cached --others --exclude-standard -- '*.[ch]pp' '*.h' '*.cu' '*.cuh' |
  while read -r file; do
    if [[ -f $file ]]; then echo "$file"; fi  # A deleted file stays listed until its deletion is staged.
  done |
  xargs --delimiter='\n' clang-format-22 "$@"
