#pragma once

#include <rill/native.hpp>

#include "backend/backend.hpp"
#include "okl/launches.hpp"

namespace rill::detail {

/// A kernel in OKL, built for one device. Any thread may call it.
class OklKernel {
 public:
  /// `nests` has the code for each of those of `launches`. Throws CompileError unless `declared`, if given, fits.
  OklKernel(const std::string& name, const okl::Launches& launches, std::size_t parameters,
            const std::vector<NativeCode>& nests, std::optional<std::span<const std::uint64_t>> declared,
            bool one_thread);

  std::span<const std::uint64_t> signature() const noexcept { return signature_; }
  const std::string& name() const noexcept { return nests_[0].function.name; }

  /// Runs the host code, and queues its launches: all of them, or none if it throws.
  void call(const NativeCall& call, const rill::Launch& launch, const Argument* arguments, CallSite site) const;

 private:
  struct Nest {
    Function function;
    std::vector<okl::Formula> counts;
    std::array<okl::Formula, 3> block;
    std::vector<okl::Formula> extras;
    bool has_exclusives;
    bool may_join;
  };

  okl::Formulas formulas_;
  std::vector<okl::Step> steps_;
  std::size_t variables_;
  std::vector<Nest> nests_;
  std::vector<std::uint64_t> signature_;
};

}  // namespace rill::detail
