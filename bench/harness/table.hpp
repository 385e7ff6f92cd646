#pragma once

#include <string_view>

#include "harness/row.hpp"

namespace bench {

void print_table_header();

/// Prints one benchmark's part of the table at once, so that a long run shows its progress.
void print_outcome(std::string_view benchmark, const Outcome& outcome);

}  // namespace bench
