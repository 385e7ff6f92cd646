#!/usr/bin/env bash
# Builds and runs tests/package against Rill in each of the three ways that a user can take it.
# Usage: test-package.sh BUILD_FOLDER [--quick], where BUILD_FOLDER holds a finished build to install from.
# With --quick, the two ways that would compile the library again compile only the user's own file.
set -euo pipefail

build=$(realpath "${1:?usage: test-package.sh BUILD_FOLDER}")
quick=${2:-}
root=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export RILL_CACHE_DIR=$work/kernel-cache

consume() {
  local way=$1 folder=$work/$2
  echo "Taking Rill by $way"
  cmake -S "$root/tests/package" -B "$folder" -G Ninja --log-level=WARNING -DWAY="$way" "${@:3}"
  if [[ $quick == --quick && $way != find_package ]]; then
    cmake --build "$folder" --target consumer_code
  else
    cmake --build "$folder" --target consumer
    "$folder/consumer"
  fi
}

# Moving the installed tree shows that it holds no absolute path to itself.
cmake --install "$build" --prefix "$work/staging" >/dev/null
mv "$work/staging" "$work/prefix"
consume find_package installed -DCMAKE_PREFIX_PATH="$work/prefix"

# These two share a folder, so that the library is compiled once. They also cover the build with no CUDA toolkit.
consume add_subdirectory embedded -DRILL_CUDA=OFF -DRILL_WERROR=ON -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
consume FetchContent embedded
