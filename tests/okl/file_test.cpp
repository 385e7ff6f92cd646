#include <gtest/gtest.h>

#include <rill/array.hpp>
#include <rill/native.hpp>

#include "support/checks.hpp"
#include "support/folder.hpp"

namespace rill::test {
namespace {

int value_from(const std::string& path, const BuildOptions& options = {}) {
  const Device cpu("cpu");
  auto out = zeros<int>({1}, cpu);
  Program::from_file(path, options, cpu).kernel<int*>("set")(out);
  return out.to_vector()[0];
}

const std::string setter = "@kernel void set(int* out) { for (int i = 0; i < 1; ++i; @outer) out[i] = VALUE; }";

TEST(OklFiles, BuildHoweverTheyWereSaved) {
  const Folder folder;
  folder.write("it's a \"b\" \\ \xc3\xa9/value.h",
               "\xef\xbb\xbf#pragma once\r\n#define VALUE \\  \\ \r\n 7 // caf\xe9");
  const std::string text =
      "\xef\xbb\xbf/* \xce\xb1 \xff\r\n*/ // don't\r\n#include \"value.h\"\r#include \"value.h\"\r\n" + setter;
  EXPECT_EQ(value_from(folder.write("it's a \"b\" \\ \xc3\xa9/set.okl", text)), 7);
}

TEST(OklFiles, AreBuiltAgainAfterAnIncludedFileOrAnOptionChanges) {
  const Folder folder;
  const std::string path = folder.write("set.okl", setter);
  BuildOptions options{
      .defines = {{"TWICE(x)", "2 * (x)"}}, .include_paths = {folder / "a"}, .preamble = "#include <v.h>"};
  folder.write("a/v.h", "#define VALUE TWICE(1)\n");
  EXPECT_EQ(value_from(path, options), 2);
  folder.write("a/v.h", "#define VALUE TWICE((char)200 < 0)\n");
  options.flags = {"-fsigned-char"};
  EXPECT_EQ(value_from(path, options), 2);
  options.flags = {"-funsigned-char"};
  EXPECT_EQ(value_from(path, options), 0);
}

TEST(OklFiles, AreBuiltAgainAfterAFileThatAMacroAsksForAppears) {
  const Folder folder;
  const std::string path =
      folder.write("set.okl", "#define HAS(x) __has_include(x)\n#define VALUE HAS(\"v.h\")\n" + setter);
  EXPECT_EQ(value_from(path), 0);
  folder.write("v.h", "");
  EXPECT_EQ(value_from(path), 1);
}

TEST(OklFiles, TakeAHeaderFromTheirOwnFolderUnlessPathsComeFirst) {
  const Folder folder;
  const std::string path = folder.write("set.okl", "#include \"a>b.h\" // why\n" + setter);
  folder.write("far/a>b.h", "#define VALUE 9");
  for (const int value : {1, 2}) {
    folder.write("a>b.h", "#define VALUE " + std::to_string(value));
    EXPECT_EQ(value_from(path, {.include_paths = {folder / "far"}}), value);
  }
  EXPECT_EQ(value_from(path, {.include_paths = {folder / "far"}, .paths_first = true}), 9);
}

TEST(OklFiles, ThatIncludeThemselvesAreRefused) {
  const Folder folder;
  EXPECT_THROW_NAMING(value_from(folder.write("a.okl", "\n#include \"a.okl\"\n")), CompileError,
                      "a.okl:2:", "200 deep");
  for (int at = 0; at < 30; ++at) {
    const std::string next = "#include \"" + std::to_string(at + 1) + "\"\n";
    folder.write(std::to_string(at), next + next);
  }
  folder.write("30", "");
  EXPECT_THROW_NAMING(value_from(folder / "0", {.language = Language::okl}), CompileError, "10000 includes");
}

}  // namespace
}  // namespace rill::test
