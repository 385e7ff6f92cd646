// Each client gets a back end of its own for each device, whose lanes it alone drives. A command that fails loses that
// back end, since its caller has long gone on.

#include <deque>
#include <list>
#include <rill/error.hpp>
#include <thread>

#include "backend/providers.hpp"
#include "base/message.hpp"
#include "mpi/progress.hpp"
#include "mpi/remote.hpp"
#include "runtime/workers.hpp"

namespace rill::detail::net {
namespace {

/// Replies are sent by the server's thread, which never waits for a client.
class Outbox {
 public:
  explicit Outbox(MPI_Comm ranks) : ranks_(ranks) {}

  void add(int client, int device, Packet packet) {
    const std::lock_guard lock(mutex_);
    added_.push_back({client, device, std::move(packet)});
  }

  void send() {
    std::unique_lock lock(mutex_);
    std::list<Letter> added = std::exchange(added_, {});
    lock.unlock();
    for (auto& [client, device, packet, request] : added)
      check(MPI_Isend(packet.data(), static_cast<int>(packet.size_bytes()), MPI_BYTE, client, reply_tag(device), ranks_,
                      &request),
            "a reply");
    sent_.splice(sent_.end(), added);
    sent_.remove_if([](Letter& letter) { return test(letter.request); });
  }

 private:
  struct Letter {
    int client;
    int device;
    Packet packet;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  MPI_Comm ranks_;
  std::list<Letter> sent_;
  std::mutex mutex_;  ///< Guards `added_`.
  std::list<Letter> added_;
};

/// A kernel, and where the addresses are among its arguments.
struct Loaded {
  void restore(std::byte* arguments) const {
    for (const std::uint32_t offset : addresses)
      store(arguments + offset, flip(load<std::uintptr_t>(arguments + offset)));
  }

  std::shared_ptr<const Code> code;
  std::vector<std::uint32_t> addresses;
};

/// On a back end with no graphs, it still spares the client a request for each command.
struct Baked {
  void restore(Bytes& arguments) const {
    for (std::size_t at = 0; at < kernels.size(); ++at) kernels[at]->restore(&arguments[commands[at].first_byte]);
  }

  std::unique_ptr<Executable> graph;
  std::vector<Command> commands;
  std::vector<const Loaded*> kernels;
};

/// One client's use of one device.
class Guest {
 public:
  Guest(Outbox& outbox, int client, int place, Device device)
      : outbox_(outbox), client_(client), place_(place), device_(device) {}

  void take(const std::shared_ptr<Packet>& packet) {
    guarded([&] {
      if (!backend_) open();
      while (!packet->is_read()) {
        const auto request = packet->take<Request>();
        request < Request::allocate ? command(request, packet)
                                    : question(request, packet->take<std::uint64_t>(), *packet);
      }
      backend_->start();
    });
  }

  /// Tells the client of the points that have been reached. Returns whether there were any.
  bool report() {
    bool any = false;
    guarded([&] {
      for (auto& [lane, stretches] : lanes_) {
        for (; stretches.front().count > 0 && backend_->reached({lane, stretches.front().count});
             stretches.pop_front()) {
          for (const auto& [to, bytes] : stretches.front().downloads) reply(Packet().put(Reply::downloaded, to, bytes));
          reply(Packet().put(Reply::reached, Point{lane, stretches.front().count}));
          any = true;
        }
      }
    });
    return any;
  }

 private:
  /// A lane's commands up to a mark, and the host memory that they use.
  struct Stretch {
    std::uint64_t count = 0;  ///< 0 for the last, which has no mark yet.
    std::vector<std::shared_ptr<Packet>> uploads;
    std::list<std::pair<std::uintptr_t, std::vector<std::byte>>> downloads;
  };

  template <class Action>
  void guarded(Action action) try {
    if (!is_lost_) action();
  } catch (...) {
    is_lost_ = true;
    reply(Packet().put(Reply::lost, detail::describe(std::current_exception())));
  }

  void reply(Packet& packet) { outbox_.add(client_, place_, std::move(packet)); }

  void open() {
    const std::size_t colon = device_.name().find(':');
    const int index = colon == std::string::npos ? 0 : std::stoi(device_.name().substr(colon + 1));
    backend_ = std::ranges::find(providers(), device_.kind(), &Provider::kind)->open(index);
  }

  Stretch& open_stretch(int lane) { return lanes_.try_emplace(lane, 1).first->second.back(); }

  void copy(int lane, const Transfer& transfer) {
    backend_->run(lane, {nullptr, 0, sizeof(transfer)}, reinterpret_cast<const std::byte*>(&transfer));
  }

  void command(Request request, const std::shared_ptr<Packet>& from) {
    Packet& packet = *from;
    if (request == Request::free) return static_cast<void>(memory_.erase(packet.take<std::uintptr_t>()));
    if (request == Request::drop_graph) return delete packet.take<Baked*>();
    if (request == Request::mark) {
      const auto point = packet.take<Point>();
      backend_->mark(point);
      open_stretch(point.lane).count = point.count;
      lanes_[point.lane].emplace_back();
      return;
    }
    const int lane = packet.take<int>();
    if (request == Request::wait) {
      backend_->wait(lane, packet.take<Point>());
    } else if (request == Request::run) {
      const Loaded& kernel = *packet.take<const Loaded*>();
      const std::span<std::byte> arguments = packet.take_bytes();
      kernel.restore(arguments.data());
      backend_->run(lane, {kernel.code.get(), 0, static_cast<std::uint32_t>(arguments.size())}, arguments.data());
    } else if (request == Request::replay) {
      const Baked& baked = *packet.take<const Baked*>();
      packet.take(arguments_);
      baked.restore(arguments_);
      if (baked.graph) return backend_->replay(lane, *baked.graph, arguments_);
      for (const Command& one : baked.commands) backend_->run(lane, one, arguments_.data());
    } else if (request == Request::upload) {
      const auto to = packet.take<std::uintptr_t>();
      const std::span<std::byte> bytes = packet.take_bytes();
      open_stretch(lane).uploads.push_back(from);
      copy(lane, {bytes.size(), flip(to), reinterpret_cast<std::uintptr_t>(bytes.data())});
    } else {
      const auto transfer = packet.take<Transfer>();
      const auto& bytes = open_stretch(lane).downloads.emplace_back(transfer.to, transfer.size_bytes).second;
      copy(lane, {bytes.size(), reinterpret_cast<std::uintptr_t>(bytes.data()), flip(transfer.from)});
    }
  }

  /// Sends what `work` puts in the answer, or what it throws.
  void answer(std::uint64_t number, const std::function<void(Packet&)>& work) try {
    Packet packet;
    work(packet.put(Reply::answer, number, Refusal::none));
    reply(packet);
  } catch (const CompileError& error) {
    reply(Packet().put(Reply::answer, number, Refusal::compile, std::string(error.what())));
  } catch (const std::exception& error) {
    reply(Packet().put(Reply::answer, number, Refusal::device, std::string(error.what())));
  }

  void answer_later(std::uint64_t number, std::function<void(Packet&)> work) {
    // Rill's builders may all be waiting for the client's answers to this rank.
    Workers::concurrent().post([this, number, work = std::move(work)] { answer(number, work); });
  }

  void question(Request request, std::uint64_t number, Packet& packet) {
    const auto take_all = [&](auto&... all) { packet.take(all...); };
    if (request == Request::compile) {
      KernelSource source{};
      kernel_members(source, take_all);
      // Code lasts until the process ends.
      return answer_later(
          number, [this, source](Packet& out) { out.put(new Loaded{backend_->compile(source), source.addresses}); });
    }
    if (request == Request::build) {
      const auto names = packet.take<std::vector<std::string>>();
      NativeSource source;
      native_members(source, take_all);
      return answer_later(number, [this, names, source](Packet& out) { build(source, names, out); });
    }
    if (request == Request::bake) {
      GraphSpec spec;
      packet.take(spec.commands, spec.edges, spec.arguments);
      return answer_later(number, [this, spec](Packet& out) { out.put(bake(spec).release()); });
    }
    answer(number, [&](Packet& out) {
      if (request == Request::nothing) return;
      if (request != Request::allocate) return use_channel(request, packet, out);
      const std::shared_ptr<void> block = backend_->allocate(Space::device, packet.take<std::size_t>());
      if (block) memory_[reinterpret_cast<std::uintptr_t>(block.get())] = block;
      out.put(block.get());
    });
  }

  void build(const NativeSource& source, const std::vector<std::string>& names, Packet& out) {
    const NativeModule module = backend_->build(source, names);
    out.put(module.listed);
    for (const NativeCode& kernel : module.kernels) {
      auto* loaded = kernel.code ? new Loaded{kernel.code, {}} : nullptr;
      for_each_parameter(kernel.signature, [&](std::uint64_t code, std::uint32_t offset) {
        if (loaded != nullptr && (code & rill_native::pointer) != 0) loaded->addresses.push_back(offset);
      });
      out.put(loaded, kernel.signature, kernel.limits);
    }
  }

  std::unique_ptr<Baked> bake(GraphSpec spec) {
    auto baked = std::make_unique<Baked>();
    for (Command& command : spec.commands) {
      const auto* kernel = reinterpret_cast<const Loaded*>(command.code);
      baked->kernels.push_back(kernel);
      command.code = kernel->code.get();
    }
    baked->commands = spec.commands;
    baked->restore(spec.arguments);
    if (backend_->traits().baking != BackendTraits::Baking::never) baked->graph = backend_->bake(spec);
    return baked;
  }

  void use_channel(Request request, Packet& packet, Packet& out) {
    std::vector<std::byte> downloaded;
    const auto transfer =
        request == Request::channel_download ? packet.take<Transfer>() : Transfer{0, packet.take<std::uintptr_t>(), 0};
    const std::span<std::byte> bytes =
        request == Request::channel_download ? std::span<std::byte>() : packet.take_bytes();
    if (!channel_) channel_ = backend_->open_channel();
    if (request == Request::channel_download) {
      downloaded.resize(transfer.size_bytes);
      channel_->copy(downloaded.data(), reinterpret_cast<const void*>(flip(transfer.from)), downloaded.size());
    } else if (request == Request::channel_upload) {
      channel_->copy(reinterpret_cast<void*>(flip(transfer.to)), bytes.data(), bytes.size());
    } else {
      const auto& kernel = *reinterpret_cast<const Loaded*>(transfer.to);
      kernel.restore(bytes.data());
      channel_->run(*kernel.code, bytes.data());
    }
    channel_->synchronize();
    out.put(downloaded);
  }

  Outbox& outbox_;
  const int client_;
  const int place_;
  const Device device_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Channel> channel_;
  std::map<std::uintptr_t, std::shared_ptr<void>> memory_;
  std::map<int, std::deque<Stretch>> lanes_;
  Bytes arguments_;
  bool is_lost_ = false;
};

}  // namespace

std::function<void()> serve(MPI_Comm ranks, std::vector<Device> devices) {
  // A back end is never destroyed, nor is what it refers to.
  auto& outbox = *new Outbox(ranks);
  auto& guests = *new std::map<std::pair<int, int>, Guest>;
  auto* server = new std::jthread([ranks, devices = std::move(devices), &outbox, &guests](const std::stop_token& stop) {
    sharpen_sleeps();
    for (Backoff backoff; !stop.stop_requested();) {
      auto received = Packet::receive(ranks, MPI_ANY_SOURCE, request_tag);
      bool moved = received.has_value();
      if (received) {
        const int place = received->second.take<int>();
        guests.try_emplace({received->first, place}, outbox, received->first, place, devices[place])
            .first->second.take(std::make_shared<Packet>(std::move(received->second)));
      }
      for (auto& [key, guest] : guests) moved |= guest.report();
      outbox.send();
      moved ? backoff.reset() : backoff.pause();
    }
  });
  return [server] { delete server; };
}

}  // namespace rill::detail::net
