#pragma once

#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "backend/backend.hpp"
#include "base/kernel_spec.hpp"
#include "runtime/failure.hpp"
#include "runtime/task.hpp"

namespace rill::detail {

/// A kernel for one device. The task finishes when it has its code or its error.
struct Kernel final : Task {
  std::shared_ptr<const Code> code;
  std::exception_ptr error;
  FailurePtr failure;  ///< The last that the error caused. Guarded by the issue mutex.
};

/// The kernels that a device has been asked for. Guarded by the issue mutex.
class KernelTable {
 public:
  explicit KernelTable(Backend& backend) : backend_(backend) {}

  /// Starts to compile it in the background if it is new. The result lasts as long as the table.
  Kernel& request(const KernelSpec& spec);

  const Kernel* find(const KernelSpec& spec) const;
  /// Whether some kernel that runs only this function has been asked for.
  bool has_kernel_for(const Function& function) const { return alone_.contains(&function); }

  std::size_t size() const noexcept { return kernels_.size(); }

 private:
  Backend& backend_;
  std::unordered_map<KernelSpec, std::shared_ptr<Kernel>, KernelSpec::Hash> kernels_;
  std::unordered_set<const Function*> alone_;
};

}  // namespace rill::detail
