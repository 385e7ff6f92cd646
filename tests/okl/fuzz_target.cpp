// Any text either translates or gives a CompileError. docs/building.md says how to run this under libFuzzer.

#include <cstdint>
#include <rill/error.hpp>

#include "okl/translation.hpp"

/// Whether the text translates.
bool translate_any_text(const std::string& text) try {
  using rill::detail::Dialect;
  for (const Dialect target : {Dialect::host, Dialect::cuda}) {
    // With a flag that may name a file, the source bypasses the cache.
    const rill::detail::okl::Translation translation(
        {"fuzz.okl", rill::detail::clean_source(text), "/nonexistent", {"-i"}}, target);
    for (std::size_t at = 0; at < translation.kernel_names().size(); ++at) translation.text(at);
  }
  return true;
} catch (const rill::CompileError&) {
  return false;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  translate_any_text({data, data + size});
  return 0;
}
