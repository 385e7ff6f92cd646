#include <cstdio>
#include <map>

#include "benchmarks.hpp"

int main(int argc, char** argv) {
  const rill::mpi::Session session(argc, argv);
  try {
    const std::map<std::string, std::pair<void (*)(bench::Sizes), bench::Sizes>> all{
        {"halo", {bench::halo, {256, 100}}},
        {"messages", {bench::messages, {1, 1000}}},
        {"weak", {bench::weak, {128, 100}}},
        {"remote", {bench::remote, {100, 100}}}};
    if (argc < 2 || !all.contains(argv[1]))
      throw std::invalid_argument("usage: rill-bench-mpi halo|messages|weak|remote [CELLS [STEPS]]");
    auto [run, sizes] = all.at(argv[1]);
    if (argc > 2) sizes.cells = std::stoi(argv[2]);
    if (argc > 3) sizes.steps = std::max(std::stoi(argv[3]), 1);
    run(sizes);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "rill-bench-mpi: %s\n", error.what());
    return 1;
  }
}
