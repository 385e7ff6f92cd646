#include "runtime/window.hpp"

#include <gtest/gtest.h>

#include <future>
#include <rill/device.hpp>

#include "runtime/engine.hpp"
#include "runtime/loan_task.hpp"

namespace rill::detail {
namespace {

/// A window that nobody issues.
struct OpenBatches : ::testing::Test {
  /// The line stands for the Op.
  void append(int line, std::initializer_list<detail::Buffer*> buffers) {
    const Region all;
    std::vector<Window::Use> uses;
    for (detail::Buffer* buffer : buffers) uses.push_back({buffer, &all, Access::no_pointer, Mode::update});
    window.append(nullptr, {OpKind::index}, {}, nullptr, {"op", {"", line}}, uses);
  }

  static std::shared_ptr<HostTask> reader_of(detail::Buffer* buffer) {
    auto task = std::make_shared<LoanTask>(Origin{"read", {}});
    task->add_claim(*buffer, {}, Mode::read);
    return task;
  }

  static void on_another_thread(const std::function<void()>& work) { std::async(std::launch::async, work).get(); }

  /// The lines of each closed batch. A task is a 0.
  using Lines = std::vector<std::vector<int>>;
  Lines closed() {
    Lines all;
    while (window.has_closed()) {
      const Window::Item item = window.pop(nullptr);
      std::vector<int>& lines = all.emplace_back(item.work ? 0 : 1);
      if (!item.work) continue;
      for (const Origin& origin : item.work->batch.origins) lines.push_back(origin.site.line);
    }
    return all;
  }

  Engine& engine = Device("sim").engine();
  const std::array<Ref<detail::Buffer>, 2> kept{engine.make_buffer(Space::device, 1, 4),
                                                engine.make_buffer(Space::device, 1, 4)};
  detail::Buffer* a = kept[0].get();
  detail::Buffer* b = kept[1].get();
  Window window{engine};
};

TEST_F(OpenBatches, KeepTheOpsOfThreadsApartThatShareNothing) {
  append(1, {a});
  on_another_thread([&] { append(2, {b}); });
  append(3, {a});
  on_another_thread([&] { append(4, {b}); });
  window.close_all();
  EXPECT_EQ(closed(), (Lines{{1, 3}, {2, 4}}));
}

TEST_F(OpenBatches, KeepTheOrderOfAllThatShareABuffer) {
  append(1, {a});
  on_another_thread([&] { append(2, {b}), append(3, {a}), append(4, {a, b}); });
  append(5, {b});
  window.close_all();
  EXPECT_EQ(closed(), (Lines{{2}, {1, 3, 4, 5}}));
}

TEST_F(OpenBatches, CloseForAnotherThreadsTaskOnlyIfTheyHaveItsBuffers) {
  append(1, {a});
  on_another_thread([&] { append(2, {b}), window.post(reader_of(b)); });
  EXPECT_EQ(closed(), (Lines{{2}, {0}}));
  on_another_thread([&] { window.post(reader_of(a)); });
  EXPECT_EQ(closed(), (Lines{{1}, {0}}));
}

TEST_F(OpenBatches, LetNoThreadWriteBeforeAReaderBehindThem) {
  append(1, {a});
  window.post_behind(reader_of(b));
  on_another_thread([&] { append(2, {b}); });
  EXPECT_EQ(closed(), (Lines{{1}, {0}}));
}

TEST_F(OpenBatches, CloseWhenTheirThreadStopsThoughAnotherGoesOn) {
  append(1, {a});
  EXPECT_FALSE(window.close_neglected(1));
  on_another_thread([&] { append(2, {b}); });
  EXPECT_FALSE(window.close_neglected(0));
  EXPECT_TRUE(window.close_neglected(2));
  EXPECT_EQ(closed(), (Lines{{1}}));
}

TEST_F(OpenBatches, AreOneWhileMemoryMayRunShort) {
  append(1, {a});
  const Ref<detail::Buffer> large = engine.make_buffer(Space::device, 1, engine.pool(Space::device).limit_bytes());
  on_another_thread([&] { append(2, {b}), append(3, {large.get()}); });
  on_another_thread([&] { window.post(std::make_shared<LoanTask>(Origin{"read", {}})); });
  EXPECT_EQ(closed(), (Lines{{1, 2, 3}, {0}}));
}

}  // namespace
}  // namespace rill::detail
