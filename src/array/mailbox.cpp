// A solver that reads its residual in every pass waits for a round trip to the device each time. Here a kernel writes
// the value to pinned memory that the caller watches, so the caller goes on before the rest of the batch has ended, and
// with no event in between. Each 8-byte word has half of the value and a flag, so no order of the stores can mislead.
#include "array/mailbox.hpp"

#include <atomic>
#include <bit>

#include "array/calls.hpp"
#include "compile/builtins.hpp"
#include "compile/define.hpp"
#include "runtime/fibers.hpp"
#include "runtime/loan_task.hpp"
#include "runtime/process.hpp"

namespace rill::detail {
namespace {

using Letter = std::array<std::uint64_t, 2>;
constexpr ElementType letter_type{sizeof(Letter), sizeof(Letter)};

const Function& post_function(ElementType type) {
  const auto define = [&] {
    const std::string source = fmt::format(
        "(Out<Bits<16, 16>> letter, {} value) {{ const std::uint64_t bits = convert<Word<{}>>(value), flag = 1UL << "
        "32; "
        "letter = {{{{flag | std::uint32_t(bits), flag | bits >> 32}}}}; }}",
        bits_name(type), type.size_bytes);
    return define_builtin("item", source, 0,
                          std::array{value_parameter(letter_type, Mode::overwrite), value_parameter(type)});
  };
  return function_for(define, type);
}

/// Its address stays the same, so a baked graph needs no patch for it.
struct Mailbox {
  Handle array;
  std::uint64_t* words = nullptr;

  bool has_letter() const { return word(0) != 0 && word(1) != 0; }
  std::uint64_t word(int at) const { return std::atomic_ref(words[at]).load(std::memory_order_acquire); }
};

/// Mailboxes that no thread is using, and that no kernel will write.
class Mailboxes {
 public:
  static Mailboxes& get() {
    static auto* const instance = new Mailboxes;
    return *instance;
  }

  Mailbox take(Engine& engine, const Origin& origin) {
    std::unique_lock lock(mutex_);
    const auto found = std::find_if(free_.rbegin(), free_.rend(),
                                    [&](const Mailbox& box) { return &Storage::of(box.array)->engine == &engine; });
    if (found != free_.rend()) {
      Mailbox box = std::move(*found);
      free_.erase(found.base() - 1);
      return box;
    }
    lock.unlock();
    Mailbox box{
        {.storage = Ref<Counted>(new Storage(engine, letter_type, 1, Space::host)), .shape = {}, .whole = true}};
    box.words = reinterpret_cast<std::uint64_t*>(engine.reserve(*Storage::of(box.array)->device, true, origin).get());
    return box;
  }

  void give_back(Mailbox box) {
    const std::lock_guard lock(mutex_);
    free_.push_back(std::move(box));
  }

 private:
  std::mutex mutex_;  ///< Guards `free_`.
  std::vector<Mailbox> free_;
};

}  // namespace

bool read_by_mailbox(const Handle& array, void* to, const Origin& origin) {
  const Storage& storage = *Storage::of(array);
  Engine& engine = storage.engine;
  if (!engine.backend().traits().reaches_host_memory || !std::has_single_bit(storage.type.size_bytes) ||
      storage.type.size_bytes > 8 || fiber_hooks() != nullptr || storage.lives_on_host()) {
    return false;
  }
  check_may_wait(origin);
  Mailbox box = Mailboxes::get().take(engine, origin);
  box.words[0] = box.words[1] = 0;
  Handle element = array;
  element.shape = {};

  Recorder recorder(engine, origin);
  if (storage.host) return Mailboxes::get().give_back(std::move(box)), false;
  recorder.check(storage, Mode::read);
  const std::array arguments{Argument{&box.array, nullptr}, Argument{&element, nullptr}};
  record_map(recorder, post_function(storage.type), {}, arguments.data());
  const auto task = std::make_shared<LoanTask>(origin);
  task->add_claim(*Storage::of(box.array)->device, {}, Mode::read);
  recorder.post(task);
  task->unblock();
  recorder.commit();

  task->wait_for_turn(false);
  // A long wait, or a fault, is left to the lane. So is a device that runs only when it is waited for.
  const auto arrived = [&] { return box.has_letter(); };
  if (!task->failure() && !(engine.backend().traits().runs_by_itself && spin_until(arrived))) task->wait_on_host();
  task->end();
  task->check();
  const std::uint64_t bits = box.word(1) << 32 | static_cast<std::uint32_t>(box.word(0));
  std::memcpy(to, &bits, storage.type.size_bytes);
  Mailboxes::get().give_back(std::move(box));
  return true;
}

}  // namespace rill::detail
