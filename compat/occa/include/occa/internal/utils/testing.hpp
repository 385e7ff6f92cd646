#pragma once

#include <cstring>

namespace occa {

template <class A, class B>
bool areBitwiseEqual(const A& a, const B& b) {
  return sizeof(A) == sizeof(B) && std::memcmp(static_cast<const void*>(&a), &b, sizeof(A)) == 0;
}

}  // namespace occa
