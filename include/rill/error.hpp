#pragma once

#include <stdexcept>

namespace rill {

/// Base of Rill's exceptions. A call that throws one has changed nothing.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A shape, rank, slice bound or overlap that the operation cannot take.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// A device that is missing or has failed, or arrays on different devices in one kernel.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// An allocation that cannot be met. Other arrays keep their contents and the device stays usable.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// A kernel that the device's compiler refused, with the compiler's message.
class CompileError : public Error {
 public:
  using Error::Error;
};

/// A fault of the program's that RILL_MODE=check has found. The kernel that it names has run.
class CheckError : public Error {
 public:
  using Error::Error;
};

/// A bad environment variable or kernel option.
class SettingError : public Error {
 public:
  using Error::Error;
};

/// Where the program made a call, for error messages. Leave such parameters at their defaults.
struct CallSite {
  const char* file = nullptr;
  int line = 0;

  static constexpr CallSite here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) noexcept {
    return {file, line};
  }
};

}  // namespace rill
