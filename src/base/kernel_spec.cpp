#include "base/kernel_spec.hpp"

#include <array>

#include "base/bytes.hpp"

namespace rill::detail {

bool KernelSpec::operator==(const KernelSpec& other) const {
  return same_bytes(steps, other.steps) && same_bytes(inputs, other.inputs) && same_bytes(operands, other.operands) &&
         same_bytes(shapes, other.shapes) && same_bytes(std::array{form}, std::array{other.form});
}

std::size_t KernelSpec::Hash::operator()(const KernelSpec& spec) const {
  return hash_bytes(bytes_of(spec.steps), hash_bytes(bytes_of(spec.inputs), hash_bytes(bytes_of(spec.operands))));
}

}  // namespace rill::detail
