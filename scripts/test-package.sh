#!/usr/bin/env bash
# Builds and runs tests/package against Rill in each way that a user can take it, with g++ and with clang++.
# Usage: test-package.sh BUILD_FOLDER [--quick], where BUILD_FOLDER holds a finished build to pack.
# With --quick, the ways that would compile the library again compile only the user's own file, with g++.
set -euo pipefail

build=$(realpath "${1:?usage: test-package.sh BUILD_FOLDER}")
quick=${2:-}
root=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export RILL_CACHE_DIR=$work/kernel-cache
cp -r "$root/tests/package" "$work/project"
clang="clang++-22 --gcc-install-dir=$(dirname "$(c++ -print-libgcc-file-name)")"

consume() {
  local way=$1 folder=$work/$2
  echo "Taking Rill by $way, with ${CXX:-c++}"
  cmake -S "$work/project" -B "$folder" -G Ninja --log-level=WARNING --no-warn-unused-cli -DWAY="$way" -DRILL_SOURCE="$root" "${@:3}"
  if [[ $quick == --quick && $way != find_package ]]; then
    cmake --build "$folder" --target consumer_code
  else
    cmake --build "$folder" --target consumer
    "$folder/consumer"
  fi
}

(cd "$work" && cpack --config "$build/CPackConfig.cmake" >/dev/null && mkdir prefix && tar -xf rill-*.tar.gz -C prefix --strip-components 1)
consume find_package installed -DCMAKE_PREFIX_PATH="$work/prefix"

echo "Taking Rill by pkg-config, with $clang"
read -ra flags <<<"$(pkg-config --cflags --libs "$(find "$work/prefix" -name rill.pc)")"
$clang -std=c++20 -Wall -Wextra -Werror "$work/project/consumer.cpp" "${flags[@]}" -o "$work/consumer"
"$work/consumer"

# These also cover the build with no CUDA toolkit. FetchContent takes the last commit.
embedded=(-DRILL_CUDA=OFF -DRILL_WERROR=ON -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)
consume add_subdirectory subdirectory "${embedded[@]}"
consume FetchContent fetched "${embedded[@]}"
[[ $quick == --quick ]] || CXX=$clang consume FetchContent fetched-clang "${embedded[@]}"
