#include <fmt/ranges.h>

#include <charconv>
#include <map>
#include <mutex>
#include <rill/device.hpp>

#include "backend/providers.hpp"
#include "base/fork.hpp"
#include "base/settings.hpp"
#include "runtime/engine.hpp"
#include "runtime/future_state.hpp"
#include "runtime/process.hpp"

namespace rill {
namespace detail {
namespace {

/// Searches for each kind of device at most once, and only when it is asked for.
class Catalogue {
 public:
  static Catalogue& get() {
    refuse_in_forked_child();
    settings();
    watch_for_forks();
    static auto* const instance = new Catalogue;
    return *instance;
  }

  const Discovery& discovery(const Provider& provider) {
    const std::lock_guard lock(mutex_);
    auto found = discoveries_.find(&provider);
    if (found == discoveries_.end()) found = discoveries_.emplace(&provider, provider.discover()).first;
    return found->second;
  }

  Engine& open(const Provider& provider, int index) {
    const int count = discovery(provider).count;
    const std::lock_guard lock(mutex_);
    Engine*& engine = engines_[{&provider, index}];
    if (engine == nullptr) {
      const std::string name = provider.kind == "cpu" ? "cpu" : fmt::format("{}:{}", provider.kind, index);
      engine = &add_engine(std::make_unique<Engine>(name, provider.kind, provider.open(index), count));
    }
    return *engine;
  }

 private:
  std::mutex mutex_;
  std::map<const Provider*, Discovery> discoveries_;
  std::map<std::pair<const Provider*, int>, Engine*> engines_;
};

std::string known_kinds() {
  std::vector<std::string_view> kinds;
  for (const Provider& known : providers()) kinds.push_back(known.kind);
  return fmt::format("{}", fmt::join(kinds, ", "));
}

/// `Unknown` is what to throw for a name that no machine has.
template <class Unknown>
Engine& find_engine(std::string_view name, std::string_view source) {
  Catalogue& catalogue = Catalogue::get();
  const std::string_view kind = name.substr(0, name.find(':'));
  const std::string_view number = kind == name ? "0" : name.substr(kind.size() + 1);
  int index = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), index);
  const auto provider = std::ranges::find(providers(), kind, &Provider::kind);
  if (provider == providers().end() || error != std::errc() || end != number.end() || index < 0) {
    throw Unknown(fmt::format("{} is '{}', but it takes one of {}, with :N for a number", source, name, known_kinds()));
  }
  const Discovery& found = catalogue.discovery(*provider);
  if (index >= found.count) {
    throw DeviceError(
        fmt::format("{} is '{}', which is not there: {}", source, name,
                    found.count == 0 ? found.why_none : fmt::format("the last is {}:{}", kind, found.count - 1)));
  }
  return catalogue.open(*provider, index);
}

Engine& choose_default() {
  if (!settings().device.empty()) return find_engine<SettingError>(settings().device, "RILL_DEVICE");
  for (const Provider& provider : providers()) {
    const Discovery& found = Catalogue::get().discovery(provider);
    if (found.unusable) {
      throw DeviceError(fmt::format(
          "this machine has a GPU that Rill cannot use: {}. To run without it, set RILL_DEVICE=cpu", found.why_none));
    }
    if (provider.listed && found.count > found.processors)
      return Catalogue::get().open(provider, share().place % (found.count - found.processors));
  }
  throw DeviceError("there is no device");
}

}  // namespace
}  // namespace detail

Device::Device(std::string_view name) : engine_(&detail::find_engine<DeviceError>(name, "the device's name")) {}

const std::string& Device::name() const noexcept { return engine_->name(); }

std::string_view Device::kind() const noexcept { return engine_->kind(); }

const DeviceInfo& Device::info() const noexcept { return engine_->backend().info(); }

Statistics Device::statistics() const {
  detail::refuse_in_forked_child();
  return engine_->with_issue_lock([this] { return engine_->executor().statistics(); });
}

namespace {

/// With no kind, those of all the kinds that are listed.
std::vector<Device> devices_of(std::string_view kind) {
  auto& catalogue = detail::Catalogue::get();
  std::vector<Device> all;
  std::vector<Device> last;
  for (const detail::Provider& provider : detail::providers()) {
    if (kind.empty() ? !provider.listed : provider.kind != kind) continue;
    const detail::Discovery& found = catalogue.discovery(provider);
    for (int index = 0; index < found.count; ++index)
      (index < found.count - found.processors ? all : last).emplace_back(catalogue.open(provider, index));
  }
  all.append_range(last);
  return all;
}

}  // namespace

std::vector<Device> devices() { return devices_of({}); }

Future<std::vector<Device>> find_devices(DeviceQuery query, CallSite site) {
  const detail::Origin origin{"find_devices", site};
  detail::refuse_in_forked_child();
  if (!query.kind.empty() && !std::ranges::contains(detail::providers(), query.kind, &detail::Provider::kind)) {
    detail::fail<DeviceError>(origin, "the kind is '{}', but it takes one of {}", query.kind, detail::known_kinds());
  }
  return Future<std::vector<Device>>(detail::in_background(origin, [query = std::move(query)] {
    auto found = std::make_shared<std::vector<Device>>(devices_of(query.kind));
    std::erase_if(*found, [&](const Device& device) {
      return std::pair(device.info().capability_major, device.info().capability_minor) <
             std::pair(query.capability_major, query.capability_minor);
    });
    return found;
  }));
}

Device default_device() {
  detail::refuse_in_forked_child();
  static detail::Engine& chosen = detail::choose_default();
  return Device(chosen);
}

}  // namespace rill
