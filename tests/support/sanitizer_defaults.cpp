// The sanitizers read these at start-up, so a test program behaves the same under CTest and when run by hand.

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

// Tests ask for more memory than there is, and the CUDA driver maps memory into ASan's shadow gap.
// Up to GCC 13, the sanitizers misread a loaded library's thread-local block, such as NVRTC's, whenever it happens to
// start 16 bytes into a page, and crash: github.com/google/sanitizers/issues/1322.
const char* __asan_default_options() {
  return "allocator_may_return_null=1:protect_shadow_gap=0:intercept_tls_get_addr=0";
}

const char* __ubsan_default_options() { return "print_stacktrace=1"; }

// TSan would sleep for a second at the end of each test, since Rill's threads are never joined.
const char* __tsan_default_options() {
  return "allocator_may_return_null=1:halt_on_error=1:second_deadlock_stack=1:atexit_sleep_ms=0:"
         "intercept_tls_get_addr=0";
}

// The system's oneTBB is not instrumented, so TSan misses the order that it gives to tasks. This hides every race that
// has one side inside a TBB task, real ones too. Each hidden report still costs about a millisecond, so a task
// should not loop over an array in instrumented code.
// Nor does TSan see libstdc++ count an exception's owners, so the last one's delete seems to race with a handler's
// reads.
const char* __tsan_default_suppressions() { return "race:tbb::detail::\nrace:exception_ptr::_M_release\n"; }

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
