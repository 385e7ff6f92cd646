#include <rill/any_kernel.hpp>

#include "native/okl_kernel.hpp"
#include "native/signature.hpp"
#include "okl/syntax.hpp"
#include "runtime/storage.hpp"

namespace rill {
namespace {

bool is_integer(std::uint64_t code) { return code >= rill_native::signed_integer && code < rill_native::real; }

bool fits_loosely(std::uint64_t given, std::uint64_t wanted) {
  constexpr std::uint64_t element = rill_native::kind_bits | rill_native::size_bits;
  if ((wanted & rill_native::pointer) == 0) return false;
  return (wanted & rill_native::kind_bits) == rill_native::record ||
         (is_integer(given & element) && is_integer(wanted & element) &&
          ((given ^ wanted) & rill_native::size_bits) == 0);
}

}  // namespace

void AnyKernel::call(const Launch& launch, std::span<const AnyArgument> arguments, CallSite site) const {
  using namespace detail;
  namespace type = rill_native;
  const Origin origin{(target_.okl != nullptr ? target_.okl->name() : target_.function->name).c_str(), site};
  const std::span<const std::uint64_t> signature = target_.signature;
  if (arguments.size() != signature.size()) {
    fail<Error>(origin, "it takes {} arguments, {}, but was given {}", signature.size(), spell_signature(signature),
                arguments.size());
  }
  boost::container::small_vector<Argument, 32> erased(arguments.size());
  boost::container::small_vector<std::uint64_t, 32> numbers(arguments.size());
  const auto is_number = [](std::uint64_t code) { return code >= type::boolean && code < type::record; };
  bool may_hide_pointers = false;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const AnyArgument& given = arguments[at];
    const std::uint64_t wanted = signature[at];
    erased[at] = {given.array_, &given.bits_};
    if (is_number(given.code_) && is_number(wanted) && (wanted & type::size_bits) <= 8) {
      if (given.code_ == wanted) continue;
      okl::Value::load(given.code_, &given.bits_).store(wanted, &numbers[at]);
      erased[at].value = &numbers[at];
    } else if (!fits(given.code_, wanted) && !(given.is_loose_ && fits_loosely(given.code_, wanted)) &&
               !(is_integer(given.code_) && given.bits_ == 0 && (wanted & type::pointer) != 0)) {
      fail<Error>(origin, "argument {} is {}, but the parameter is {}", at + 1, spell_parameter(given.code_),
                  spell_parameter(wanted));
    } else if ((wanted & type::pointer) == 0) {
      erased[at].value = reinterpret_cast<const void*>(given.bits_);
    }
    const std::uint64_t kind = wanted & type::kind_bits;
    may_hide_pointers |=
        kind == type::address || kind == type::nothing || (kind == type::record && (wanted & type::size_bits) % 8 == 0);
    if (given.array_ != nullptr && given.bits_ > static_cast<std::uint64_t>(given.array_->shape.size())) {
      fail<ShapeError>(origin, "argument {} points {} bytes into an array of {}", at + 1,
                       static_cast<std::int64_t>(given.bits_), given.array_->shape.size());
    }
  }
  call_native({target_, {}, signature, may_hide_pointers}, launch, erased.data(), site);
}

}  // namespace rill
