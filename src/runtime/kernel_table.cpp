#include "runtime/kernel_table.hpp"

#include "runtime/workers.hpp"
#include "trace/trace.hpp"

namespace rill::detail {

const Kernel* KernelTable::find(const KernelSpec& spec) const {
  const auto found = kernels_.find(spec);
  return found == kernels_.end() ? nullptr : found->second.get();
}

Kernel& KernelTable::request(const KernelSpec& spec) {
  const auto [entry, added] = kernels_.try_emplace(spec);
  if (!added) return *entry->second;
  entry->second = std::make_shared<Kernel>();
  if (const auto& code = spec.steps.front()->code) {
    entry->second->code = code;
    entry->second->finish();
    return *entry->second;
  }
  if (spec.steps.size() == 1) alone_.insert(spec.steps.front());
  Workers::builders().post([&backend = backend_, &kept = entry->first, &kernel = *entry->second] {
    try {
      const TracedSpan span(Activity::compile, {kept.steps.front()->name.c_str(), {}});
      kernel.code = backend.compile(generate(kept, backend.traits().dialect, backend.traits().emulates_threads));
    } catch (...) {
      kernel.error = std::current_exception();
    }
    kernel.finish();
  });
  return *entry->second;
}

}  // namespace rill::detail
