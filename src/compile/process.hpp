#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rill::detail {

struct ProcessResult {
  /// The exit status, or 128 plus the number of the signal that ended the program, as in a shell.
  int status = 0;
  /// Standard output and standard error, in the order written.
  std::string output;
};

/// Runs `argv[0]`, looked up on PATH, with `input` on its standard input, and waits for it. No shell sees the
/// arguments. The program may leave its input unread. Any number of threads may call this at once.
///
/// Throws std::system_error, naming the program, if it cannot start or if its status is lost, which happens when
/// this process ignores SIGCHLD.
ProcessResult run_process(const std::vector<std::string>& argv, std::string_view input);

}  // namespace rill::detail
