#include "version_1.hpp"

#include <occa.hpp>

namespace {

/// Programs derive typed memory, and convert between the types.
template <class T>
struct Typed : occa::memory {
  Typed(const occa::memory& untyped) : occa::memory(untyped) {}
  template <class U>
  Typed(const Typed<U>& other) : occa::memory(other) {
    setDtype(occa::dtype::get<T>());
  }
};

}  // namespace

OldMeanings old_meanings() {
  const std::array values{1, 2, 3, 4};
  const Typed<int> memory = Typed<char>(occa::malloc(16, values.data()));
  std::vector<int> copied(4);
  memory.copyTo(copied.data(), 8, 4);
  return {memory.size(), memory.length(), (memory + 1).size(), copied};
}
