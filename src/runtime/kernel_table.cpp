#include "runtime/kernel_table.hpp"

#include "runtime/workers.hpp"

namespace rill::detail {

Kernel& KernelTable::request(const KernelSpec& spec) {
  const auto [entry, added] = kernels_.try_emplace(spec);
  if (!added) return *entry->second;
  entry->second = std::make_shared<Kernel>();
  Workers::builders().post([&backend = backend_, &kept = entry->first, &kernel = *entry->second] {
    try {
      kernel.code = backend.compile(generate(kept, backend.traits().dialect));
    } catch (...) {
      kernel.error = std::current_exception();
    }
    kernel.finish();
  });
  return *entry->second;
}

}  // namespace rill::detail
