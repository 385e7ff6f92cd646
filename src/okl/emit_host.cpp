// A block runs on one thread, with its @inner loops in order, so the compiler vectorises them only where the result is
// the same. An @exclusive array is stored as [element][thread], for loops over threads to find it contiguous.

#include <algorithm>
#include <map>
#include <set>

#include "okl/emitter.hpp"
#include "okl/turned_tables.hpp"
#include "okl/uses.hpp"

namespace rill::detail::okl {
namespace {

class HostEmitter final : public Emitter {
 public:
  using Emitter::Emitter;

 private:
  struct Exclusive {
    std::string name;
    std::size_t number;
  };

  std::string qualifiers() const override { return "__attribute__((noinline))"; }
  std::string leading_parameters() const override { return "const rill_native::Blocks rill_blocks"; }
  std::string block_header() const override {
    return "for (long rill_block = rill_blocks.begin; rill_block < rill_blocks.end; ++rill_block)";
  }
  void barrier(const Statement& /*statement*/) override { write(";"); }

  void write_root(const Statement& root) override {
    subscripts_.clear();
    if (nest().has_exclusives) count_subscripts(root);
    joined_ = plain_tile_in(root);
    if (joined_ != nullptr)
      write(
          "const int rill_tiles = rill_okl::at_most(1024, rill_blocks.end - rill_block); rill_block += rill_tiles - "
          "1;");
    statement(root);
  }

  /// The @inner loop, if the nest is only a @tile of one axis. A thread's neighbouring tiles then make one long loop.
  const Loop* plain_tile_in(const Statement& root) const {
    if (!nest().is_flat) return nullptr;
    const std::vector<Statement>& body = root.children[0].children;
    const Loop& within = *body[0].loop;
    const bool is_plain = !within.size.empty() && within.start[0] == root.loop->name.text && !within.sweep &&
                          !body[0].effects.jumps && !body[0].children[0].effects.jumps;
    return is_plain && fixed_threads().value_or(INT32_MAX) <= 1 << 16 ? &within : nullptr;
  }

  std::string tiles_in(const Loop& loop) const override { return &loop == joined_ ? "rill_tiles" : "1"; }

  void statement(const Statement& statement) override {
    const std::size_t visible = exclusives_.size();
    if (statement.declaration && statement.declaration->storage != Declaration::Storage::exclusive) {
      for (const Declarator& declarator : statement.declaration->declarators) {
        hide(declarator.name);
      }
    }
    if (statement.loop) hide(statement.loop->name);
    Emitter::statement(statement);
    if (statement.kind != Statement::Kind::simple) exclusives_.resize(visible);
  }

  /// GCC has its own spelling, and takes only a number. The loops that it unrolls whole let the one around them be
  /// vectorised.
  void directive(const Token& token, const Statement* next) override {
    const std::size_t word = token.text.find("unroll");
    if (word == std::string::npos) return Emitter::directive(token, next);
    if (next == nullptr || next->kind != Statement::Kind::loop || next->effects.has_inner) return;
    const long count = std::strtol(token.text.c_str() + word + 6, nullptr, 10);
    write_line(fmt::format("#pragma GCC unroll {}", count > 0 ? std::min(count, 64L) : 16));
  }

  void loop_header(const Statement& statement) override {
    const Loop& loop = *statement.loop;
    if (!loop.limit.empty()) {
      constexpr std::string_view shorter =
          "const int rill_all = rill_length_{0}; if (const int rill_length_{0} = rill_okl::at_most(rill_all, "
          "rill_okl::trips<false,false>(rill_first_{0}, $ , $ )); true)";
      write(compose(loop.name, fmt::format(shorter, loop.name.text), {loop.limit, loop.step}));
    }
    if (loop.role == Loop::Role::inner && !statement.children[0].effects.has_inner) {
      // A short loop that is unrolled first is no longer vectorised.
      write_line("#pragma GCC unroll 1");
      // It writes only what belongs to its own thread.
      if (!statement.effects.stores && statement.effects.carried_depth > statement.depth)
        write_line("#pragma GCC ivdep");
    }
    Emitter::loop_header(statement);
  }

  /// The number in its block of the thread that runs the loop's body.
  std::string thread_in(const Loop& loop) const {
    std::string thread = thread_ + " + rill_index_" + loop.name.text;
    for (int faster = 0; faster < loop.axis; ++faster) {
      const auto fixed = fixed_threads(faster);
      thread += fixed ? fmt::format(" * {}", *fixed) : fmt::format(" * int(rill_threads_{})", faster);
    }
    return thread;
  }

  void loop_body(const Statement& statement) override {
    if (!statement.is(Loop::Role::inner)) return Emitter::loop_body(statement);
    const std::string outside = std::exchange(thread_, thread_in(*statement.loop));
    bind_exclusives(statement, thread_);
    Emitter::loop_body(statement);
    thread_ = outside;
  }

  /// A sweep is three loops over the threads: what comes before it, each of its turns, and what comes after.
  void iterate(const Statement& statement) override {
    const Loop& loop = *statement.loop;
    for (const std::string& table : loop.turned)
      write(fmt::format("auto {} = rill_okl::turned({});", turned_name(table), table));
    if (!loop.sweep) return Emitter::iterate(statement);
    const Sweep& sweep = *loop.sweep;
    const std::span<const Statement> body = statement.children[0].children;
    const auto put = [&](const std::string& pattern, std::initializer_list<Span> parts = {}) {
      write(compose(sweep.name, pattern, parts));
    };
    std::string saves;
    std::string binds;
    for (const Statement& one : body.first(sweep.place)) {
      if (one.kind != Statement::Kind::simple || !one.declaration) continue;
      for (const Declarator& declarator : one.declaration->declarators) {
        const std::string& name = declarator.name.text;
        if (name == sweep.name.text) continue;
        Tokens type = one.declaration->type;
        std::erase_if(type, [](const Token& token) { return token.is_any({"constexpr", "register"}); });
        put(fmt::format("rill_okl::Rows< $ ,{}> rill_kept_{};", sweep.threads, name), {type});
        saves += fmt::format("rill_kept_{0}.all[rill_index_{1}] = {0}; ", name, loop.name.text);
        binds += fmt::format("auto& {0} = rill_kept_{0}[rill_index_{1}]; ", name, loop.name.text);
      }
    }
    const auto each_thread = [&](std::string_view before, std::span<const Statement> part, std::string_view after) {
      write_line("#pragma GCC unroll 1");
      write_line("#pragma GCC ivdep");
      Emitter::loop_header(statement);
      open_iteration(loop);
      bind_exclusives(statement, thread_in(loop));
      write(before);
      for (const Statement& one : part) this->statement(one);
      write(fmt::format("{} }}", after));
    };
    const std::string& name = loop.name.text;
    each_thread("", body.first(sweep.place), saves);
    put(fmt::format("for (long long rill_turn = rill_first_{} $ ; rill_turn < ( $ ) ; rill_turn += ( $ ) ) {{", name),
        {sweep.offset, sweep.bound, sweep.step});
    put(fmt::format(
            "const $ rill_start = rill_turn; const int rill_length_{} = rill_okl::at_most({}, ( $ ) - rill_turn);",
            name, sweep.threads),
        {sweep.type, sweep.bound});
    each_thread(fmt::format("{} const auto {} = rill_start + rill_index_{};", binds, sweep.name.text, name),
                std::span(body[sweep.place].children[0].children).first(sweep.statements), "");
    write("}");
    each_thread(binds, body.subspan(sweep.place + 1), "");
  }

  /// A name that hides an @exclusive one must not be bound to that again.
  void hide(const Token& name) {
    const auto found = std::ranges::find(exclusives_.rbegin(), exclusives_.rend(), name.text, &Exclusive::name);
    if (found != exclusives_.rend() && found->number != 0) exclusives_.push_back({name.text, 0});
  }

  static void collect_names(const Statement& statement, std::set<std::string_view>& names) {
    for (const Token& token : statement.head) names.insert(token.text);
    if (statement.loop) for_each_use(statement, [&](const Use& use) { names.insert(use.name.text); });
    for (const Statement& child : statement.children) collect_names(child, names);
  }

  void bind_exclusives(const Statement& user, const std::string& thread) {
    if (exclusives_.empty()) return;
    std::set<std::string_view> names;
    collect_names(user, names);
    for (auto at = exclusives_.rbegin(); at != exclusives_.rend(); ++at) {
      if (names.erase(at->name) > 0 && at->number != 0)
        write(fmt::format("auto&& {} = rill_each_{}[{}];", at->name, at->number, thread));
    }
  }

  void declaration(const Statement& statement) override {
    const Declaration& declared = *statement.declaration;
    if (declared.storage == Declaration::Storage::shared) {
      // Only threads need `volatile`.
      Tokens tokens = statement.head;
      const bool is_pointed_to = std::ranges::any_of(declared.declarators, &Declarator::is_pointer);
      if (!is_pointed_to) std::erase_if(tokens, [](const Token& token) { return token == "volatile"; });
      write("alignas(64)");
      write(tokens);
      return write(";");
    }
    for (const Declarator& declarator : declared.declarators) {
      const std::size_t number = ++exclusive_count_;
      const auto put = [&](const std::string& pattern, std::initializer_list<Span> parts) {
        write(compose(declarator.name, pattern, parts));
      };
      put(fmt::format("typedef $ $ rill_type_{} $ ;", number), {declared.type, declarator.before, declarator.after});
      const auto fewest = subscripts_.find(declarator.name.text);
      const bool is_transposed =
          declarator.rank() > 0 && fewest->second >= declarator.rank() && declarator.value.empty();
      put(fmt::format("rill_okl::{1}<rill_type_{0},{2}> rill_each_{0};", number, is_transposed ? "Columns" : "Rows",
                      fixed_threads().value_or(most_exclusive_threads)),
          {});
      if (!declarator.value.empty()) {
        write(fmt::format("for (int rill_thread = 0; rill_thread < rill_each_{}.size; ++rill_thread) {{", number));
        bind_exclusives({.head = declarator.value}, "rill_thread");
        put(fmt::format("rill_type_{0} rill_value = $ ; rill_each_{0}.set(rill_thread,rill_value); }}", number),
            {declarator.value});
      }
      exclusives_.push_back({declarator.name.text, number});
    }
  }

  void count_subscripts(const Statement& statement) {
    const Span tokens = statement.head;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (!tokens[at].is_word()) continue;
      int count = 0;
      for (std::size_t next = at + 1; next < tokens.size() && tokens[next] == "["; next = skip(tokens, next)) ++count;
      // With an element's address, its neighbours can be reached.
      std::size_t before = at;
      while (before > 0 && tokens[before - 1] == "(") --before;
      if (before > 0 && tokens[before - 1] == "&") count = 0;
      int& fewest = subscripts_.try_emplace(tokens[at].text, count).first->second;
      fewest = std::min(fewest, count);
    }
    for (const Statement& child : statement.children) count_subscripts(child);
  }

  std::vector<Exclusive> exclusives_;  ///< Those in scope. Number 0 is a name of another kind.
  std::size_t exclusive_count_ = 0;
  std::map<std::string, int> subscripts_;  ///< The fewest that each name in the nest has.
  std::string thread_ = "0";
  const Loop* joined_ = nullptr;
};

}  // namespace

std::string emit_for_host(const Unit& unit, const KernelSyntax& kernel, const Launches& launches) {
  if (launches.not_for_cpu) refuse(launches.not_for_cpu->first, launches.not_for_cpu->second);
  return HostEmitter(unit, kernel, launches).run();
}

}  // namespace rill::detail::okl
