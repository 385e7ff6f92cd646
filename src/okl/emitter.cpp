#include "okl/emitter.hpp"

#include "base/message.hpp"

namespace rill::detail::okl {

std::string Emitter::function_name(const KernelSyntax& kernel, std::size_t nest) {
  return fmt::format("{}_okl{}", kernel.name.text, nest);
}

std::string Emitter::run() {
  write(Span(unit_.shared).first(kernel_.shared_before));
  for (std::size_t at = 0; at < launches_.nests.size(); ++at) function(at);
  write(Span(unit_.shared).subspan(kernel_.shared_before));
  return std::move(text_) + "\n";
}

void Emitter::write(Span tokens) {
  for (const Token& token : tokens) {
    if (token.file != file_ || token.line < line_ || token.line > line_ + 8) {
      text_ += "\n" + line_directive({token.file->c_str(), token.line});
    } else {
      text_.append(token.line - line_, '\n');
    }
    file_ = token.file;
    line_ = token.line;
    if (token.kind == Token::Kind::directive) {
      directive(token, nullptr);
    } else {
      write(token.text);
    }
  }
}

void Emitter::write(std::string_view text) {
  text_ += text;
  text_ += ' ';
}

void Emitter::write_line(std::string_view text) {
  text_ += fmt::format("\n{}\n", text);
  line_ += 2;
}

void Emitter::directive(const Token& token, const Statement* /*next*/) { write_line(token.text); }

std::optional<std::int64_t> Emitter::fixed_threads() const {
  std::int64_t threads = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (!fixed_threads(axis) || __builtin_mul_overflow(threads, *fixed_threads(axis), &threads)) return std::nullopt;
  }
  return threads;
}

void Emitter::function(std::size_t number) {
  nest_ = &launches_.nests[number];
  write_line("");
  write(fmt::format(R"(extern "C" {} void {}({})", qualifiers(), function_name(kernel_, number), leading_parameters()));
  std::string_view comma = leading_parameters().empty() ? "" : ",";
  for (const Declaration& parameter : kernel_.parameters) {
    const Declarator& declarator = parameter.declarators[0];
    write(std::exchange(comma, ","));
    write(compose(declarator.name, "$ $ $ $",
                  {parameter.type, declarator.before, {&declarator.name, 1}, declarator.after}));
  }
  for (const Nest::Extra& extra : nest_->extras) {
    write(fmt::format("{} const {} {}", std::exchange(comma, ","),
                      is_real(launches_.formulas.type(extra.value)) ? "double" : "long long", extra.name));
  }
  write(") {" + first_statement());
  write(nest_->setup);
  write(block_header() + " { unsigned rill_rest = rill_block;");
  for (std::size_t level = nest_->counts.size(); level-- > 1;) {
    const auto fixed = launches_.formulas.fixed(nest_->counts[level]);
    const std::string count =
        fixed ? std::to_string(std::max<std::int64_t>(*fixed, 1)) : fmt::format("rill_count_{}", level);
    write(fmt::format("const unsigned rill_place_{0} = rill_rest % unsigned({1}); rill_rest /= unsigned({1});", level,
                      count));
  }
  write("const unsigned rill_place_0 = rill_rest;");
  write_root(*nest_->root);
  write(std::string(nest_->setup_braces + 2, '}'));
}

void Emitter::statement(const Statement& statement) {
  using Kind = Statement::Kind;
  for (const Token& token : statement.directives) directive(token, &statement);
  const Span keyword(&statement.first, 1);
  switch (statement.kind) {
    case Kind::simple:
      if (statement.declaration && statement.declaration->storage != Declaration::Storage::plain)
        return declaration(statement);
      write(statement.head);
      return write(";");
    case Kind::label:
      write(statement.head);
      return write(": ;");
    case Kind::barrier:
      return barrier(statement);
    case Kind::counted:
      return counted(statement);
    case Kind::block:
      write("{");
      for (const Statement& child : statement.children) this->statement(child);
      return write("}");
    case Kind::do_loop:
      write(keyword);
      this->statement(statement.children[0]);
      return write(compose(statement.first, "while ( $ ) ;", {statement.head}));
    default:
      write(compose(statement.first, "$ ( $ )", {keyword, statement.head}));
      this->statement(statement.children[0]);
      if (statement.children.size() == 1) return;
      write("else");
      this->statement(statement.children[1]);
  }
}

void Emitter::counted(const Statement& statement) {
  const Loop& loop = *statement.loop;
  const auto put = [&](const std::string& pattern, std::initializer_list<Span> parts) {
    write(compose(loop.name, pattern, parts));
  };
  const std::string& name = loop.name.text;
  put(fmt::format("{{ const $ rill_first_{0} = $ ; const auto rill_length_{0} =", name), {loop.type, loop.start});
  if (!loop.size.empty()) put(fmt::format("rill_okl::at_most(( $ ) * {},", tiles_in(loop)), {loop.size});
  if (loop.bound.empty()) {
    write("0x7fffffff");
  } else {
    put(fmt::format("rill_okl::trips<{},{}>(rill_first_{}, $ , $ )", loop.descends, loop.inclusive, name),
        {loop.bound, loop.step});
  }
  write(loop.size.empty() ? ";" : ");");
  iterate(statement);
  write("}");
}

void Emitter::open_iteration(const Loop& loop) {
  constexpr std::string_view pattern =
      "{{ const $ {0} = rill_first_{0} {1} static_cast<decltype(rill_first_{0})>(rill_index_{0}) * ( $ ) ;";
  write(compose(loop.name, fmt::format(pattern, loop.name.text, loop.descends ? '-' : '+'), {loop.type, loop.step}));
}

void Emitter::iterate(const Statement& statement) {
  loop_header(statement);
  open_iteration(*statement.loop);
  // `continue` ends an iteration, whether or not the header is a loop.
  const bool jumps = statement.children[0].effects.jumps;
  if (jumps) write("do {");
  loop_body(statement);
  write(jumps ? "} while (false); }" : "}");
}

void Emitter::loop_header(const Statement& statement) {
  const Loop& loop = *statement.loop;
  const bool is_outer = loop.role == Loop::Role::outer;
  if (is_outer && loop.spread == Loop::Spread::exact)
    return write(fmt::format("const unsigned rill_index_{} = rill_place_{};", loop.name.text, loop.level));
  const bool is_strided = is_outer && loop.spread == Loop::Spread::strided;
  write(fmt::format("for ({1} rill_index_{0} = {2}; rill_index_{0} < {1}(rill_length_{0}); rill_index_{0} += {3})",
                    loop.name.text, loop.role == Loop::Role::inner ? "int" : "long", is_strided ? "rill_place_0" : "0",
                    is_strided ? strided_blocks : 1));
}

}  // namespace rill::detail::okl
