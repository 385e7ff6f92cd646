// Code, graphs and memory are known by their addresses on the server. An upload takes its bytes along when it is
// queued.

#include "mpi/remote.hpp"

namespace rill::detail::net {
namespace {

struct RemoteCode final : Code {
  explicit RemoteCode(std::uintptr_t there, std::uint32_t size = 0) : address(there), size_bytes(size) {}

  std::uintptr_t address;
  std::uint32_t size_bytes;  ///< Of a generated kernel's arguments.
};

const RemoteCode& remote(const Code& code) { return static_cast<const RemoteCode&>(code); }

/// Calls `take` with each piece of a copy.
template <class Take>
void in_pieces(const Transfer& whole, Take take) {
  for (std::size_t at = 0; at < whole.size_bytes; at += Link::piece_bytes)
    take(Transfer{std::min(Link::piece_bytes, whole.size_bytes - at), whole.to + at, whole.from + at});
}

std::span<const std::byte> source_of(const Transfer& transfer) {
  return {reinterpret_cast<const std::byte*>(transfer.from), transfer.size_bytes};
}

/// Each call has ended when it returns.
class RemoteChannel final : public Channel {
 public:
  explicit RemoteChannel(Link& link) : link_(link) {}

  void copy(void* to, const void* from, std::size_t size_bytes) override {
    in_pieces({size_bytes, reinterpret_cast<std::uintptr_t>(to), reinterpret_cast<std::uintptr_t>(from)},
              [&](const Transfer& piece) {
                if (is_remote(piece.to))
                  return static_cast<void>(link_.ask(Request::channel_upload, piece.to, source_of(piece)));
                std::ranges::copy(link_.ask(Request::channel_download, piece).take_bytes(),
                                  reinterpret_cast<std::byte*>(piece.to));
              });
  }

  void run(const Code& code, const std::byte* arguments) override {
    link_.ask(Request::channel_run, remote(code).address, std::span(arguments, remote(code).size_bytes));
  }

  void synchronize() override {}

 private:
  Link& link_;
};

class RemoteGraph final : public Executable {
 public:
  RemoteGraph(Link& owner, std::vector<Command> each) : link(owner), commands(std::move(each)) {}
  ~RemoteGraph() override {
    if (address != 0) link.add(Request::drop_graph, address);
  }

  Link& link;
  std::vector<Command> commands;
  std::uintptr_t address = 0;  ///< 0 if it has copies, whose bytes cannot be baked.
};

BackendTraits seen_from_afar(const BackendTraits& there) {
  return {.dialect = there.dialect,
          .lanes = there.lanes,
          .vector_bytes = there.vector_bytes,
          .most_block_bytes = there.most_block_bytes,
          .real_addresses = false,
          .own_memory = true,
          .kernels_read_time = there.kernels_read_time,
          .baking = BackendTraits::Baking::in_background,
          .bytes_per_second = there.bytes_per_second};
}

class RemoteBackend final : public Backend {
 public:
  RemoteBackend(Link& link, DeviceInfo info, const BackendTraits& traits)
      : Backend(std::move(info), seen_from_afar(traits)), link_(link) {}

  std::shared_ptr<void> allocate(Space space, std::size_t size_bytes) override {
    if (space == Space::host) return allocate_on_host(size_bytes);
    const auto address = link_.ask(Request::allocate, size_bytes).take<std::uintptr_t>();
    if (address == 0) return nullptr;
    return {reinterpret_cast<void*>(flip(address)), [this, address](void*) { link_.add(Request::free, address); }};
  }

  std::unique_ptr<Code> compile(const KernelSource& source) override {
    Packet answer;
    kernel_members(source, [&](const auto&... all) { answer = link_.ask(Request::compile, all...); });
    return std::make_unique<RemoteCode>(answer.take<std::uintptr_t>(), source.size_bytes);
  }

  NativeModule build(const NativeSource& source, const std::vector<std::string>& names) override {
    Packet answer;
    native_members(source, [&](const auto&... all) { answer = link_.ask(Request::build, names, all...); });
    NativeModule module;
    answer.take(module.listed);
    for (const std::string& name : names) {
      NativeCode& kernel = module.kernels.emplace_back(NativeCode{.name = name});
      if (const auto address = answer.take<std::uintptr_t>()) kernel.code = std::make_shared<RemoteCode>(address);
      answer.take(kernel.signature, kernel.limits);
    }
    return module;
  }

  void run(int lane, const Command& command, const std::byte* arguments) override {
    link_.check_alive();
    arguments += command.first_byte;
    if (command.code != nullptr)
      return link_.add(Request::run, lane, remote(*command.code).address, std::span(arguments, command.size_bytes));
    in_pieces(load<Transfer>(arguments), [&](const Transfer& piece) {
      if (!is_remote(piece.to)) return link_.add_download(lane, piece);
      link_.wait_for_downloads(piece.from, piece.size_bytes);
      link_.add(Request::upload, lane, piece.to, source_of(piece));
    });
  }

  void write(int lane, void* to, std::span<const std::byte> bytes) override {
    link_.add(Request::upload, lane, reinterpret_cast<std::uintptr_t>(to), bytes);
  }

  void wait(int lane, Point point) override { link_.add(Request::wait, lane, point); }
  void mark(Point point) override { link_.add(Request::mark, point); }
  void start() override { link_.ship(); }
  bool reached(Point point) override { return link_.reached(point); }
  void synchronize(Point point) override { link_.synchronize(point); }
  std::unique_ptr<Channel> open_channel() override { return std::make_unique<RemoteChannel>(link_); }
  /// No memory is nearer to the link than other, so staging would only add a copy.
  bool is_pinned(const void* /*address*/) override { return true; }

  std::unique_ptr<Executable> bake(const GraphSpec& spec) override {
    auto graph = std::make_unique<RemoteGraph>(link_, spec.commands);
    if (std::ranges::contains(spec.commands, nullptr, &Command::code)) return graph;
    std::vector<Command> commands = spec.commands;
    for (Command& command : commands) command.code = reinterpret_cast<const Code*>(remote(*command.code).address);
    graph->address = link_.ask(Request::bake, commands, spec.edges, spec.arguments).take<std::uintptr_t>();
    return graph;
  }

  void replay(int lane, Executable& executable, const Bytes& arguments) override {
    link_.check_alive();
    const auto& graph = static_cast<RemoteGraph&>(executable);
    if (graph.address != 0) return link_.add(Request::replay, lane, graph.address, arguments);
    for (const Command& command : graph.commands) run(lane, command, arguments.data());
  }

 private:
  Link& link_;
};

}  // namespace

std::unique_ptr<Backend> make_remote(Link& link, DeviceInfo info, BackendTraits traits) {
  return std::make_unique<RemoteBackend>(link, std::move(info), traits);
}

}  // namespace rill::detail::net
