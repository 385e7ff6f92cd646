// The child's input and output are files in memory, not pipes. A file never fills and has no reader to lose, so there
// is no deadlock and no SIGPIPE; and a copy held by another thread's fork() cannot delay the end of the input.

#include "compile/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <system_error>
#include <utility>

#include "base/file.hpp"

namespace rill::detail {
namespace {

void check(int error, std::string_view action, std::string_view program) {
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), fmt::format("cannot {} '{}'", action, program));
  }
}

File memory_file(std::string_view program) {
  const File file(::memfd_create("rill-process", MFD_CLOEXEC));
  if (!file) check(errno, "start", program);
  // If this process has closed a standard stream, `file` has its number, and the child's redirections would clobber it.
  const int moved = ::fcntl(file.descriptor(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (moved < 0) check(errno, "start", program);
  return File(moved);
}

pid_t spawn(const std::vector<std::string>& argv, const File& input, const File& output) {
  const std::string& program = argv.front();
  std::vector<char*> arguments;
  arguments.reserve(argv.size() + 1);
  for (const std::string& argument : argv) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  check(::posix_spawn_file_actions_init(&actions), "start", program);
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> cleanup(
      &actions, ::posix_spawn_file_actions_destroy);
  check(::posix_spawn_file_actions_adddup2(&actions, input.descriptor(), STDIN_FILENO), "start", program);
  check(::posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO), "start", program);
  check(::posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDERR_FILENO), "start", program);

  pid_t child = 0;
  check(::posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ), "start", program);
  return child;
}

int wait_for(pid_t child, std::string_view program) {
  int status = 0;
  while (::waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) check(errno, "learn the exit status (is SIGCHLD ignored?) of", program);
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

ProcessResult run_process(const std::vector<std::string>& argv, std::string_view input) {
  if (argv.empty()) check(EINVAL, "start", "");
  const std::string& program = argv.front();

  const File input_file = memory_file(program);
  if (!input_file.write(input)) check(errno, "write the input of", program);
  const File output_file = memory_file(program);
  // The child's own children share this file, and without O_APPEND their writes can land on each other.
  if (::fcntl(output_file.descriptor(), F_SETFL, O_APPEND) != 0) check(errno, "start", program);

  const int status = wait_for(spawn(argv, input_file, output_file), program);
  std::optional<std::string> output = output_file.read();
  if (!output) check(errno, "read the output of", program);
  return {.status = status, .output = std::move(*output)};
}

}  // namespace rill::detail
