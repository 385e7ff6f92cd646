#include <occa/internal/utils/cli.hpp>

#include "mode_test.hpp"

namespace {

using occa::json;

TEST(OccaJson, ReadsRelaxedTextAndItsOwn) {
  const json read =
      json::parse("{mode: 'CUDA', // why\n \"a\": {b: [1, 2.5, 'x\\n', null, true,],}, n: -5000000000// why\n}");
  EXPECT_EQ(read.dump(0), R"({"a": {"b": [1, 2.5, "x\n", null, true]}, "mode": "CUDA", "n": -5000000000L})");
  EXPECT_EQ(json::parse(read.dump()), read);
  EXPECT_EQ(read.get("a/missing", 7), 7);
  EXPECT_EQ(static_cast<double>(read["a/b"][1]), 2.5);
}

TEST(OccaJson, RefusesBadText) {
  for (const char* text : {"{a 1}", "{a: 1", "[1 2]", "[,]", "'open", "{a: word}", "1 2", "{a: 1x}"}) {
    EXPECT_THAT([&] { json::parse(text); }, Refuses("expected")) << text;
  }
  EXPECT_THAT([] { json::parse(std::string(100000, '[')); }, Refuses("200 levels"));
}

TEST(OccaJson, NumbersAreLiteralsOfTheirOwnType) {
  EXPECT_EQ(json(2.0).toString(), "2.0");
  EXPECT_EQ(json(0.1F).toString(), "0.1f");
  EXPECT_EQ(json(1.0 / 3).toString(), "0.3333333333333333");
  EXPECT_EQ(json(UINT64_MAX).toString(), "18446744073709551615UL");
}

TEST(OccaJson, AddsByKind) {
  json props{{"defines/A", 1}, {"defines/B", 2}};
  props["flags"] += "-a ";
  props["flags"] += "-b";
  props["includes"].asArray() += "x.h";
  props += json{{"defines/B", 3}};
  EXPECT_EQ(props, json::parse("{defines: {A: 1, B: 3}, flags: '-a -b', includes: ['x.h']}"));
  EXPECT_THAT([&] { props["flags"] += 1; }, Refuses("another kind"));
  EXPECT_THAT([&] { props["flags/x"]; }, Refuses("not an object"));
  props = props["defines"];
  EXPECT_THAT(props.remove("A").keys(), ElementsAre("B"));
}

TEST(OccaJson, SetTakesAKeyAndNotAPath) {
  json props;
  EXPECT_THAT(props.set("a/b", json::parse("0x10")).keys(), ElementsAre("a/b"));
  EXPECT_EQ(props["a\\/b"], 16);
  EXPECT_TRUE(static_cast<bool>(json::parse("{}")));
  EXPECT_EQ((json() += json::parse("[1]")), json::parse("[[1]]"));
  EXPECT_EQ((json() += json::parse("{a: [1]}")) + json::parse("{a: [2]}"), json::parse("{a: [2]}"));
  EXPECT_THAT([] { json::read("/"); }, Refuses("cannot read"));
}

TEST(OccaCli, GivesOptionsAndDefaults) {
  occa::cli::parser parser;
  parser.addOption(occa::cli::option('n', "count").withArg().withDefaultValue(3)).addOption({'v', "verbose"});
  const std::array words{"program", "-v", "file", "--count", "12", "--other"};
  EXPECT_EQ(parser.parseArgs(1, words.data())["options"], json::parse("{count: 3, verbose: false}"));
  const json given = parser.parseArgs(5, words.data());
  EXPECT_EQ(given.get<int>("options/count"), 12);
  EXPECT_TRUE(given.get<bool>("options/verbose"));
  EXPECT_EQ(given["arguments"][0], "file");
  EXPECT_THAT([&] { parser.parseArgs(4, words.data()); }, Refuses("--count needs a value"));
  EXPECT_THAT([&] { parser.parseArgs(6, words.data()); }, Refuses("no option --other"));
  const std::array joined{"program", "-vn7", "--", "-v"};
  EXPECT_EQ(parser.parseArgs(4, joined.data()),
            json::parse("{options: {count: '7', verbose: true}, arguments: ['-v']}"));
}

TEST(OccaDevice, NamesAModeThatItLacks) {
  EXPECT_THAT([] { occa::device().setup("{mode: 'Metal'}"); }, Refuses("'Metal' is not supported"));
  EXPECT_EQ(occa::getDeviceCount("{mode: 'Metal'}"), 0);
  EXPECT_THAT([] { occa::device().malloc(1); }, Refuses("device is not initialized"));
}

TEST(OccaDevice, MergesTheSectionsOfItsMode) {
  const occa::device device(
      "mode: 'serial', kernel: {defines: {A: 1, B: 1}}, modes: {Serial: {kernel: {defines: {B: 2}}}, CUDA: {x: 1}}");
  EXPECT_EQ(device.mode(), "Serial");
  EXPECT_FALSE(device.properties().has("x"));
  EXPECT_EQ(device.kernelProperties({{"modes/Serial/defines/C", 3}})["defines"], json::parse("{A: 1, B: 2, C: 3}"));
}

}  // namespace
