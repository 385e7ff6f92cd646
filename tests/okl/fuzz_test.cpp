#include <gtest/gtest.h>

#include <random>

#include "compile/native_source.hpp"
#include "support/settings.hpp"

bool translate_any_text(const std::string& text);

namespace rill::test {
namespace {

std::vector<std::string> pieces_of(const std::string& text) {
  std::vector<std::string> pieces{""};
  const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '@' || c == '#'; };
  for (const char c : text) {
    if (c != ' ' && !pieces.back().empty() && !(is_word(c) && is_word(pieces.back().back()))) pieces.emplace_back();
    pieces.back() += c;
  }
  return pieces;
}

TEST(OklFuzzing, DamagedSourcesTranslateOrAreRefused) {
  const std::uint64_t count = number_from_environment("RILL_FUZZ_TEXTS", RILL_SANITIZED ? 40 : 400);
  std::mt19937 random(1);
  std::uint64_t translated = 0;
  for (const char* file : {RILL_OKL_SAMPLES "/loops.okl", RILL_OKL_SAMPLES "/memory.okl",
                           RILL_OKL_SAMPLES "/aliases.okl", RILL_OKL_SAMPLES "/sweeps.okl"}) {
    const std::vector<std::string> pieces = pieces_of(detail::read_source(file));
    for (std::uint64_t turn = 0; turn < count / 4; ++turn) {
      std::vector<std::string> damaged = pieces;
      for (std::uint64_t edit = 0; edit <= turn % 3; ++edit) {
        std::string& piece = damaged[random() % pieces.size()];
        piece = (random() % 2 == 0 ? piece : "") + (random() % 3 == 0 ? "" : pieces[random() % pieces.size()]);
      }
      std::string text;
      for (const std::string& piece : damaged) text += piece;
      translated += translate_any_text(text) ? 1 : 0;
    }
  }
  EXPECT_GT(translated, 0U);
  EXPECT_LT(translated, count);
}

}  // namespace
}  // namespace rill::test
