# Short names for the CMake presets. For example: make test PRESET=asan CMAKE_FLAGS=-DRILL_WERROR=ON

PRESET ?= release
CMAKE_FLAGS ?=
# Arguments for the program that `run` or `bench` starts, or for ctest.
ARGS ?=

.PHONY: run test bench format lint
.NOTPARALLEL:

run:
	@scripts/install-packages.sh library
	cmake --preset $(PRESET) -DRILL_BUILD_EXAMPLES=ON -DRILL_BUILD_TESTS=OFF -DRILL_BUILD_BENCH=OFF $(CMAKE_FLAGS)
	cmake --build --preset $(PRESET) --target heat
	build/$(PRESET)/bin/heat $(ARGS)

test:
	@scripts/install-packages.sh library tests bench
	cmake --preset $(PRESET) $(CMAKE_FLAGS)
	cmake --build --preset $(PRESET)
	ctest --preset $(PRESET) --parallel $(shell nproc) $(ARGS)

bench:
	@scripts/install-packages.sh library bench
	cmake --preset release -DRILL_BUILD_TESTS=OFF $(CMAKE_FLAGS)
	cmake --build --preset release --target rill-bench
	build/release/bin/rill-bench $(ARGS)

format:
	@scripts/install-packages.sh format
	scripts/format.sh -i

TIDY = run-clang-tidy-22 -quiet -p build/lint -j $(shell nproc) \
  -extra-arg=--gcc-install-dir=$(dir $(shell c++ -print-libgcc-file-name))

# The library takes longest, so it starts at once.
lint:
	@scripts/install-packages.sh library tests bench format lint
	scripts/format.sh --dry-run --Werror
	cmake --preset lint $(CMAKE_FLAGS)
	$(TIDY) '/rill\.dir/' & $(TIDY) '^(?!.*/rill\.dir/).*\.c[px]+$$'; others=$$?; wait $$! && exit $$others
