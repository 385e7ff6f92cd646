#pragma once

#include <cstdint>
#include <vector>

/// What a program for OCCA 1.x sees of the four ints 1, 2, 3, 4.
struct OldMeanings {
  std::uint64_t size;
  std::uint64_t length;
  std::uint64_t size_after_one;  ///< Of `memory + 1`.
  std::vector<int> copied;       ///< By a count of 8 and an offset of 4.
};

OldMeanings old_meanings();
