// Wave knows a file as "/<its place among the files>", so that no path has to survive its quoting.

#include "okl/wave.hpp"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <boost/wave/cpp_context.hpp>
#include <boost/wave/cpplexer/cpp_lex_iterator.hpp>
#include <boost/wave/cpplexer/cpp_lex_token.hpp>
#include <map>
#include <mutex>
#include <rill/error.hpp>

#include "base/message.hpp"
#include "compile/native_source.hpp"
#include "compile/prelude.hpp"
#include "okl/condition.hpp"
#include "okl/prescan.hpp"

/// Takes the place of Wave's own, which refuses `true`, misreads reals and gets the sign of some results wrong.
template <>
struct boost::wave::grammars::expression_grammar_gen<boost::wave::cpplexer::lex_token<>> {
  template <class Iterator>
  static bool evaluate(Iterator at, Iterator end, const util::file_position_type& position, bool /*is_in_use*/,
                       value_error& /*status*/) {
    namespace okl = rill::detail::okl;
    okl::Tokens tokens;
    for (; at != end; ++at) {
      const token_id id = *at;
      if (IS_CATEGORY(id, WhiteSpaceTokenType) || IS_CATEGORY(id, EOLTokenType)) continue;
      const bool is_operator = IS_CATEGORY(id, OperatorTokenType);  // Some are spelled as words.
      const std::string text = is_operator ? get_token_value(BASE_TOKEN(id)) : at->get_value().c_str();
      tokens.push_back({okl::number_size(text) > 0 ? okl::Token::Kind::number : okl::Token::Kind::other, text});
    }
    if (const auto value = okl::evaluate_condition(tokens)) return *value;
    util::throw_<preprocess_exception>(preprocess_exception::ill_formed_expression, okl::spell(tokens).substr(0, 200),
                                       position);
    return false;
  }
};

namespace rill::detail::okl {
namespace {

namespace wave = boost::wave;
namespace fs = std::filesystem;
using WaveToken = wave::cpplexer::lex_token<>;

constexpr std::size_t most_expanded_bytes = 16 << 20;
constexpr std::string_view source_name = "rill-source";

class Hooks : public wave::context_policies::default_preprocessing_hooks {
 public:
  Hooks(const WaveJob& job, Files& files) : job_(&job), files_(&files) {
    add("the defines and headers", "", job.folder);
    add(job.path, job.text, job.folder);
  }

  const std::string& text_of(const char* name) const { return inputs_[index_of(name)].text; }

  Token token_at(const wave::util::file_position_type& position) const {
    return {.file = &(*files_)[index_of(position.get_file().c_str())],
            .line = static_cast<int>(position.get_line()),
            .column = static_cast<int>(position.get_column())};
  }

  template <class Context>
  bool locate_include_file(Context& context, std::string& path, bool is_system, const char* /*current*/,
                           std::string& folder, std::string& native_name) {
    const Token where = token_at(context.get_main_pos());
    const auto found = path == source_name ? 1 : find(path, is_system);
    if (!found) refuse(where, fmt::format("cannot find the included file '{}'", path));
    const std::size_t index = *found;
    if (open_.size() > most_depth) refuse(where, fmt::format("includes nest more than {} deep", most_depth));
    included_bytes_ += inputs_[index].text.size();
    if (++includes_ > most_includes || included_bytes_ > most_included_bytes) {
      refuse(where, fmt::format("the source has more than {} includes, or {} bytes with them", most_includes,
                                most_included_bytes));
    }
    path = folder = native_name = fmt::format("/{}", index);
    return true;
  }

  template <class Context>
  void opened_include_file(const Context& /*context*/, const std::string& name, const std::string& /*absolute*/,
                           bool /*is_system*/) {
    open_.push_back(index_of(name.c_str()));
  }

  template <class Context>
  void returning_from_include_file(const Context& /*context*/) {
    open_.pop_back();
  }

  template <class Context, class Message>
  bool found_warning_directive(const Context& /*context*/, const Message& /*message*/) {
    return true;
  }

  template <class Context, class Parameters, class Definition>
  void defined_macro(const Context& seen, const WaveToken& name, bool is_function, Parameters parameters,
                     Definition definition, bool /*is_predefined*/) {
    const std::string marked = name.get_value().c_str();
    if (defining_ || !marked.starts_with(definition_mark)) return;
    auto& context = const_cast<Context&>(seen);
    const WaveToken real(wave::T_IDENTIFIER, marked.c_str() + definition_mark.size(), name.get_position());
    if (real.get_value().empty()) refuse(token_at(name.get_position()), "a macro needs a name");
    defining_ = true;
    context.remove_macro_definition(real.get_value(), true);
    context.add_macro_definition(real, is_function, parameters, definition);
    context.remove_macro_definition(marked);
    defining_ = false;
  }

  template <class Context, class Sequence, class Iterator>
  bool expanding_function_like_macro(const Context& context, const WaveToken& name,
                                     const std::vector<WaveToken>& /*parameters*/, const Sequence& definition,
                                     const WaveToken& call, const std::vector<Sequence>& arguments,
                                     const Iterator& /*first*/, const Iterator& /*last*/) {
    for (const Sequence& argument : arguments) count(context, argument);
    if (name.get_value() == "__has_include" && arguments.size() == 1) {
      std::string spelled;
      for (const WaveToken& token : arguments[0]) spelled += token.get_value().c_str();
      computed_ = {wave::T_INTLIT, has_include(spelled, token_at(context.get_main_pos())) ? "1" : "0", {}};
    }
    return expanding_object_like_macro(context, name, definition, call);
  }

  template <class Context, class Sequence>
  bool expanding_object_like_macro(const Context& context, const WaveToken& name, const Sequence& /*definition*/,
                                   const WaveToken& /*call*/) {
    if (name.get_value() == "__COUNTER__") computed_ = {wave::T_INTLIT, std::to_string(counter_++).c_str(), {}};
    if (name.get_value() == file_macro.data())
      computed_ = {wave::T_STRINGLIT, path_literal((*files_)[open_.back()]).c_str(), {}};
    if (++depth_ > most_depth)
      refuse(token_at(context.get_main_pos()), fmt::format("macros nest more than {} deep", most_depth));
    return false;
  }

  template <class Context, class Sequence>
  void expanded_macro(const Context& context, const Sequence& result) {
    if (const auto token = std::exchange(computed_, std::nullopt)) const_cast<Sequence&>(result).assign(1, *token);
    count(context, result);
  }

  template <class Context, class Sequence>
  void rescanned_macro(const Context& context, const Sequence& result) {
    count(context, result);
    depth_ = std::max(depth_ - 1, 0);
  }

 private:
  struct Input {
    std::string text;
    fs::path folder;
  };

  /// A #line may have given any name.
  std::size_t index_of(const char* name) const {
    const std::size_t index = *name == '/' ? std::strtoul(name + 1, nullptr, 10) : inputs_.size();
    return index < inputs_.size() ? index : open_.back();
  }

  std::size_t add(const std::string& path, std::string_view text, fs::path folder) {
    inputs_.push_back({prescan(text, path), std::move(folder)});
    files_->push_back(path);
    return inputs_.size() - 1;
  }

  std::optional<std::size_t> find(const std::string& name, bool is_system) {
    std::vector<fs::path> folders = job_->include_paths;
    if (job_->paths_first) folders.push_back(fs::current_path());
    if (!is_system) folders.insert(job_->paths_first ? folders.end() : folders.begin(), inputs_[open_.back()].folder);
    if (name.starts_with('/')) folders = {"/"};
    for (const fs::path& folder : folders) {
      std::error_code error;
      const fs::path path = folder / name;
      const auto [known, is_new] = known_.try_emplace(fs::canonical(path, error), 0);
      if (error || fs::is_directory(path, error)) continue;
      return is_new ? known->second = add(path, read_source(path), path.parent_path()) : known->second;
    }
    // The prelude has their contents.
    if (std::ranges::contains(prelude::standard_headers, name)) return 0;
    return std::nullopt;
  }

  bool has_include(std::string name, const Token& where) {
    boost::trim(name);
    const bool is_system = name.starts_with('<') && name.ends_with('>');
    if (name.size() < 3 || !(is_system || (name.starts_with('"') && name.ends_with('"'))))
      refuse(where, "__has_include takes a file's name in quotes or angle brackets");
    return find(name.substr(1, name.size() - 2), is_system).has_value();
  }

  template <class Context, class Sequence>
  void count(const Context& context, const Sequence& tokens) {
    expanded_bytes_ += 4;
    for (const WaveToken& token : tokens) expanded_bytes_ += 2 + token.get_value().size();
    if (expanded_bytes_ > most_expanded_bytes) {
      refuse(token_at(context.get_main_pos()),
             fmt::format("expanding the macros takes more than {} bytes of text", most_expanded_bytes));
    }
  }

  const WaveJob* job_;
  Files* files_;
  std::vector<Input> inputs_;
  std::map<fs::path, std::size_t> known_;
  std::vector<std::size_t> open_{0};
  std::size_t included_bytes_ = 0;
  std::size_t expanded_bytes_ = 0;
  std::size_t includes_ = 0;
  std::optional<WaveToken> computed_;  ///< What the macro that is being expanded stands for, if Rill works that out.
  int counter_ = 0;
  int depth_ = 0;
  bool defining_ = false;
};

struct FromHooks {
  template <class Iteration>
  // NOLINTNEXTLINE(readability-identifier-naming,bugprone-crtp-constructor-accessibility): as Wave requires it.
  class inner {
   public:
    template <class Position>
    static void init_iterators(Iteration& iteration, const Position& /*from*/, wave::language_support language) {
      std::string& text = iteration.text_ = iteration.ctx.get_hooks().text_of(iteration.filename.c_str());
      iteration.first = {text.begin(), text.end(), Position(iteration.filename), language};
      iteration.last = {};
    }

   private:
    std::string text_;
  };
};

using WaveContext = wave::context<std::string::iterator, wave::cpplexer::lex_iterator<WaveToken>, FromHooks, Hooks>;

Tokens read_tokens(WaveContext& context) {
  Tokens tokens;
  bool in_directive = false;
  for (auto at = context.begin(), end = context.end(); at != end; ++at) {
    const wave::token_id id = *at;
    const std::string_view text = at->get_value().c_str();
    const bool ends_line = IS_CATEGORY(id, wave::EOLTokenType) || text == pragma_end;
    if (ends_line) in_directive = false;
    if (ends_line || IS_CATEGORY(id, wave::EOFTokenType) || text.empty()) continue;
    if (in_directive) tokens.back().text += IS_CATEGORY(id, wave::WhiteSpaceTokenType) ? " " : text;
    if (in_directive || IS_CATEGORY(id, wave::WhiteSpaceTokenType)) continue;
    // A macro's tokens take the place of its use.
    Token token = context.get_hooks().token_at(context.get_main_pos());
    const auto first = static_cast<unsigned char>(text[0]);
    if (first >= 0x80) refuse(token, "only comments and strings may have characters outside ASCII");
    in_directive = id == wave::T_PP_PRAGMA;
    if (!in_directive && IS_CATEGORY(id, wave::PPTokenType))
      refuse(token, "of the directives, only #pragma can be among a macro's arguments");
    token.text = text;
    token.kind = in_directive                                  ? Token::Kind::directive
                 : text.ends_with('"') || text.ends_with('\'') ? Token::Kind::other
                 : std::isalpha(first) != 0 || first == '_'    ? Token::Kind::word
                 : number_size(text) > 0                       ? Token::Kind::number
                                                               : Token::Kind::other;
    if (token.is_word() && !tokens.empty() && tokens.back() == "@") {
      tokens.back().kind = Token::Kind::attribute;
      tokens.back().text += text;
    } else {
      tokens.push_back(std::move(token));
    }
  }
  return tokens;
}

}  // namespace

Tokens run_wave(const WaveJob& job, Files& files) {
  // Wave's strings share counts that are not atomic.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const Hooks hooks(job, files);
  const std::string computed = "#define __FILE__ 0\n#define __COUNTER__ 0\n#define __has_include(name) 0\n#line 1\n";
  std::string text = fmt::format("{}#include \"{}\"\n", prescan(computed + job.first_text, files[0]), source_name);
  WaveContext context(text.begin(), text.end(), "/0", hooks);
  context.set_language(wave::language_support(wave::support_cpp11 | wave::support_option_emit_pragma_directives |
                                              wave::support_option_no_character_validation));
  const auto explain = [&](const auto& error) {
    std::string rule = error.description();
    if (const std::size_t at = rule.find(definition_mark); at != std::string::npos)
      rule.erase(at, definition_mark.size());
    if (rule.ends_with(fmt::format(": {}", error.file_name()))) rule.resize(rule.rfind(':'));
    refuse(context.get_hooks().token_at(
               wave::util::file_position_type(error.file_name(), error.line_no(), error.column_no())),
           rule.substr(rule.find(": ") + 2));
  };
  try {
    return read_tokens(context);
  } catch (const wave::cpp_exception& error) {
    explain(error);
  } catch (const wave::cpplexer::lexing_exception& error) {
    explain(error);
  }
  return {};
}

}  // namespace rill::detail::okl
