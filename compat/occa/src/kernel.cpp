#include <memory_resource>
#include <occa/kernel.hpp>
#include <rill/any_kernel.hpp>

#include "build_options.hpp"
#include "state.hpp"
#include "turn.hpp"

namespace occa {
namespace detail {

struct KernelState {
  DeviceCore device;
  std::string name;
  std::string path;
  json properties;
  rill::Future<rill::AnyKernel> build;
  std::atomic<const rill::AnyKernel*> built{nullptr};  ///< The value of `build`, once a call has waited for it.
  bool checks_types = true;
  bool takes_grid = false;
  bool has_grid = false;
  bool freed = false;
  rill::Launch launch;

  std::vector<kernelArg> pushed;
  std::vector<std::shared_ptr<const void>> kept;  ///< What `pushed` refers to.
};

namespace {

/// From `source`, or from the file if that is null.
kernel build_kernel(const DeviceCore& device, const std::string& path, const std::string* source,
                    const std::string& name, const json& props) {
  const auto state = std::make_shared<KernelState>();
  state->device = device;
  state->name = name;
  state->path = path;
  state->properties = device.kernelProperties(props);
  state->checks_types = state->properties.get("type_validation", true);

  const rill::Device target = device.state()->target;
  const rill::BuildOptions options = build_options(state->properties, device.mode(), target.kind());
  state->takes_grid =
      options.language == rill::Language::native && (target.kind() == "cuda" || target.kind() == "opencl");
  if (state->takes_grid) state->launch.shared_bytes = state->properties.get<std::size_t>("sharedMemBytes");
  guarded([&] {
    const auto program = source != nullptr ? rill::Program::from_source(*source, options, target, {})
                                           : rill::Program::from_file(find_kernel_file(path), options, target, {});
    state->build = program.build_any(name, {});
  });
  return kernel(state);
}

rill::ElementKind element_kind(const dtype_t& type) {
  using rill::ElementKind;
  // In the order of dtype_t::Scalar.
  static constexpr std::array kinds{ElementKind(),
                                    ElementKind::of<std::int16_t>(),
                                    ElementKind::of<std::int32_t>(),
                                    ElementKind::of<std::int64_t>(),
                                    ElementKind::of<float>(),
                                    ElementKind::of<double>()};
  return kinds[static_cast<std::size_t>(type.scalar())];
}

/// Converts the arguments of one call, and learns what memory they reach.
struct Call {
  rill::AnyArgument convert(const kernelArg& argument) {
    switch (argument.kind) {
      case kernelArg::Kind::memory:
        return convert(static_cast<const View*>(argument.pointer));
      case kernelArg::Kind::integer:
        return argument.integer;
      case kernelArg::Kind::natural:
        return static_cast<std::uint64_t>(argument.integer);
      case kernelArg::Kind::single:
        return static_cast<float>(argument.real);
      case kernelArg::Kind::real:
        return argument.real;
      case kernelArg::Kind::address:
      case kernelArg::Kind::record:
        break;
    }
    if (argument.pointer == nullptr) return nullptr;
    // It may lead to any memory whose address the program knows.
    pinned = true;
    shared = shared || device.shares_memory;
    if (argument.kind == kernelArg::Kind::address) return rill::AnyArgument::address(argument.pointer);
    return rill::AnyArgument::bytes(argument.pointer, argument.size_bytes);
  }

  rill::AnyArgument convert(const View* view) {
    if (view == nullptr || !view->allocation) return nullptr;
    const Allocation& whole = *view->allocation;
    if (device.on_host && whole.host != nullptr && !(whole.bytes && whole.device->on_host)) {
      return rill::AnyArgument::address(whole.host + view->offset_bytes);
    }
    if (!whole.bytes && whole.pinned)
      fail("kernel: in the mode OpenCL, a kernel cannot take host memory; copy it to the device");
    if (!whole.bytes) fail("kernel: an argument is memory of the mode ", whole.device->mode, ", not ", device.mode);
    pinned = pinned || whole.host != nullptr;
    shared = shared || whole.shared != nullptr;
    return rill::AnyArgument::inside(*whole.bytes, view->offset_bytes,
                                     checks_types ? element_kind(view->type) : rill::ElementKind());
  }

  DeviceState& device;
  bool checks_types;
  bool pinned = false;
  bool shared = false;
};

}  // namespace

kernel DeviceCore::buildKernel(const std::string& path, const std::string& name, const json& props) const {
  return build_kernel(*this, path, nullptr, name, props);
}

kernel DeviceCore::buildKernelFromString(const std::string& source, const std::string& name, const json& props) const {
  return build_kernel(*this, "", &source, name, props);
}

}  // namespace detail

bool kernel::isInitialized() const { return state_ && !state_->freed; }

void kernel::free() {
  clearArgs();
  if (state_) state_->freed = true;
  state_.reset();
}

const std::string& kernel::name() const { return detail::live(*this, "kernel").name; }
const std::string& kernel::sourceFilename() const { return detail::live(*this, "kernel").path; }
const json& kernel::properties() const { return detail::live(*this, "kernel").properties; }
const detail::DeviceCore& kernel::getDevice() const { return detail::live(*this, "kernel").device; }

void kernel::setRunDims(dim outer, dim inner) {
  detail::KernelState& self = detail::live(*this, "kernel");
  if (!self.takes_grid) return;
  self.launch.grid = outer;
  self.launch.block = inner;
  self.has_grid = true;
}

void kernel::launch(const kernelArg* arguments, std::size_t count, const char* file, int line) const {
  detail::KernelState& self = detail::live(*this, "kernel");
  detail::DeviceState& device = detail::live(self.device, "kernel's device");
  if (self.takes_grid && !self.has_grid) detail::fail(self.name, ": a native kernel needs setRunDims() first");

  std::array<std::byte, 2048> stack;
  std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size());
  std::pmr::vector<rill::AnyArgument> converted(&memory);
  converted.reserve(count);
  detail::Call call{device, self.checks_types};
  for (std::size_t index = 0; index < count; ++index) converted.push_back(call.convert(arguments[index]));

  detail::guarded([&] {
    if (self.built == nullptr) self.built = &self.build.get();
    const auto queue = [&] { self.built.load()->call(self.launch, converted, {file, line}); };
    if (device.on_host) {
      const detail::Turn turn;
      queue();
      rill::sync();
    } else {
      device.submit(call.shared, queue);
      if (call.pinned) device.pinned_work = true;
    }
  });
}

void kernel::keep(kernelArg argument) {
  detail::KernelState& self = detail::live(*this, "kernel");
  if (argument.kind == kernelArg::Kind::memory && argument.pointer != nullptr) {
    self.kept.push_back(static_cast<const detail::View*>(argument.pointer)->shared_from_this());
  } else if (argument.kind == kernelArg::Kind::record) {
    const auto* first = static_cast<const std::byte*>(argument.pointer);
    const auto copy = std::make_shared<std::vector<std::byte>>(first, first + argument.size_bytes);
    argument.pointer = copy->data();
    self.kept.push_back(copy);
  }
  self.pushed.push_back(argument);
}

void kernel::clearArgs() {
  if (!state_) return;
  state_->pushed.clear();
  state_->kept.clear();
}

void kernel::run(const char* file, int line) const {
  const std::vector<kernelArg>& pushed = detail::live(*this, "kernel").pushed;
  launch(pushed.data(), pushed.size(), file, line);
}

}  // namespace occa
