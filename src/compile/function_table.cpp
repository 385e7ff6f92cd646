#include "compile/function_table.hpp"

#include <map>
#include <mutex>

#include "base/fork.hpp"

namespace rill::detail {
namespace {

struct Known {
  std::mutex mutex;
  std::map<FunctionKey, Function> functions;
};

Known& known() {
  refuse_in_forked_child();
  static auto* const instance = new Known;
  return *instance;
}

}  // namespace

const Function* find_function(const FunctionKey& key) {
  Known& all = known();
  const std::lock_guard lock(all.mutex);
  const auto found = all.functions.find(key);
  return found == all.functions.end() ? nullptr : &found->second;
}

const Function& keep_function(const FunctionKey& key, Function function) {
  Known& all = known();
  const std::lock_guard lock(all.mutex);
  return all.functions.try_emplace(key, std::move(function)).first->second;
}

}  // namespace rill::detail
