#!/usr/bin/env bash
# Installs whichever Debian or Ubuntu packages of the named groups are missing, and says which.
set -euo pipefail

declare -A groups=(
  [library]="ninja-build libtbb-dev libfmt-dev libxxhash-dev nlohmann-json3-dev libboost-dev libboost-wave-dev opencl-c-headers"
  [tests]="python3 libgtest-dev libgmock-dev libeigen3-dev libdlpack-dev libboost-fiber-dev libblas3 libopenmpi-dev openmpi-bin libpng-dev pocl-opencl-icd ocl-icd-opencl-dev"
  [bench]="libcli11-dev libboost-fiber-dev ocl-icd-opencl-dev libopenmpi-dev openmpi-bin"
  [format]="git clang-format-22"
  [package]="git pkg-config clang-22"
  [lint]="clang-tidy-22"
)

wanted=()
for group in "$@"; do
  read -ra packages <<<"${groups[$group]:?no such group; the groups are: ${!groups[*]}}"
  wanted+=("${packages[@]}")
done

if ! command -v apt-get >/dev/null; then
  echo "This system has no apt-get. Rill needs its equivalents of: ${wanted[*]}"
  exit 0
fi

installed() {
  local pattern=$1
  # Any version of Boost will do, and each version's package conflicts with the others.
  if [[ $pattern == libboost-dev ]]; then pattern='libboost1.*[0-9]-dev'; fi
  [[ $(dpkg-query --show --showformat='<${db:Status-Status}>' "$pattern" 2>/dev/null) == *'<installed>'* ]]
}

boost=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' 'libboost1.*[0-9]-dev' 2>/dev/null |
  sed -n 's/^installed libboost\(.*\)-dev$/\1/p') || true

missing=()
for package in "${wanted[@]}"; do
  if [[ $package == libboost-*-dev ]]; then package=${package%-dev}$boost-dev; fi
  installed "$package" || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

echo "Installing missing packages: ${missing[*]}"
apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --option DPkg::Lock::Timeout=120)
((EUID == 0)) || apt=(sudo "${apt[@]}")
"${apt[@]}" update
"${apt[@]}" install --yes --no-install-recommends --no-remove "${missing[@]}"
