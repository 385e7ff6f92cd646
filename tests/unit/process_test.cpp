#include "compile/process.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

namespace rill::detail {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

constexpr std::size_t more_than_a_pipe_holds = 4 << 20;

TEST(Process, GivesStatusAndBothStreamsInOrder) {
  const ProcessResult result = run_process({"sh", "-c", "echo one; echo two >&2; echo three; exit 7"}, "");
  EXPECT_EQ(result.status, 7);
  EXPECT_EQ(result.output, "one\ntwo\nthree\n");
}

TEST(Process, ArgumentsReachTheProgramUnchanged) {
  EXPECT_EQ(run_process({"printf", "[%s]", "a b", "$HOME", "*", "", "'; x"}, "").output, "[a b][$HOME][*][]['; x]");
}

TEST(Process, LargeBinaryInputAndOutputDoNotDeadlock) {
  std::string input(more_than_a_pipe_holds, '\0');
  for (std::size_t i = 0; i < input.size(); ++i) input[i] = static_cast<char>(i % 251);
  const ProcessResult result = run_process({"cat"}, input);
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(result.output == input);
}

TEST(Process, UnreadInputRaisesNoSignal) {
  EXPECT_EQ(run_process({"true"}, std::string(more_than_a_pipe_holds, 'x')).status, 0);
}

TEST(Process, DeathBySignalIsAFailingStatus) { EXPECT_EQ(run_process({"sh", "-c", "kill -9 $$"}, "").status, 128 + 9); }

TEST(Process, ProgramThatCannotStartIsNamed) {
  EXPECT_THAT([] { run_process({"rill-no-such-program"}, ""); },
              ThrowsMessage<std::system_error>(HasSubstr("'rill-no-such-program': No such file")));
  EXPECT_THROW(run_process({}, ""), std::system_error);
}

TEST(Process, ConcurrentChildrenSeeOnlyTheirOwnStreams) {
  std::vector<std::jthread> threads(4);
  for (std::size_t t = 0; t < threads.size(); ++t) {
    threads[t] = std::jthread([t] {
      for (int i = 0; i < 10; ++i) {
        const std::string input = std::to_string(t) + " " + std::to_string(i);
        EXPECT_EQ(run_process({"cat"}, input).output, input);
        const std::string others =
            run_process({"find", "/proc/self/fd/", "-name", "[012]", "-o", "-printf", "%l\n"}, "").output;
        EXPECT_THAT(others, HasSubstr("/fd"));
        EXPECT_THAT(others, Not(HasSubstr("rill-process")));
      }
    });
  }
}

TEST(ProcessDeathTest, WorksWhenOurOwnStandardStreamsAreClosed) {
  ::testing::FLAGS_gtest_death_test_style = "threadsafe";
  const auto echoes = [] {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::close(stream);
    return run_process({"cat"}, "text").output == "text";
  };
  EXPECT_EXIT(std::_Exit(echoes() ? 0 : 1), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace rill::detail
