#include <boost/json/parse.hpp>

#include <sstream>

#include "tests/cli/program.h"

namespace crosscheck::cli {
namespace {

/// Checks a command's help, and that of each command that it lists. Gives how many it saw.
size_t check_help(const Words& command) {
  Words asking = command;
  asking.emplace_back("--help");
  const std::string help = Invocation(asking).text();
  const size_t example = help.find("Example:\n  crosscheck ");
  EXPECT_NE(example, std::string::npos) << help;
  size_t seen = 1;
  bool lists_commands = false;
  std::istringstream lines(help.substr(0, example));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(' ')) lists_commands = line.ends_with(':') && line != "Options:" && line != "Positionals:";
    if (!lists_commands || line.find_first_not_of(' ') != 2) continue;
    Words inner = command;
    inner.push_back(line.substr(2, line.find(' ', 2) - 2));
    seen += check_help(inner);
  }
  return seen;
}

TEST(Usage, EveryCommandHasHelpWithAnExample) { EXPECT_GE(check_help({}), 19U); }

TEST(Usage, AMistakeGetsOneLineThatSaysWhereHelpIs) {
  EXPECT_THAT(Invocation({"frobnicate"}).failure(), HasSubstr("frobnicate"));
  EXPECT_THAT(Invocation({"keys"}).failure(), HasSubstr("`crosscheck keys --help`"));
  EXPECT_THAT(Invocation({"block", "1e3"}).failure(), HasSubstr("whole number"));
  EXPECT_THAT(Invocation({"\x1b[2J\n"}).failure(), HasSubstr("\\u001b[2J"));
  Invocation scripted({"send", "--json"});
  EXPECT_THAT(scripted.failure(), HasSubstr("address"));
  EXPECT_EQ(text_at(boost::json::parse(scripted.output()).at("error"), "code"), "malformed");
}

TEST(Keys, APastedPhraseRestoresTheKeyAndNothingIsOverwritten) {
  const testing::ScratchFolder scratch;
  const User user{scratch / "home"};
  const auto made = user.json({"keys", "new", "alice", "--no-passphrase"});
  std::string pasted = " " + text_at(made, "phrase") + "\r\n";
  std::ranges::replace(pasted, ' ', '\n');
  std::ranges::replace(pasted, 'a', 'A');
  EXPECT_EQ(user.json({"keys", "restore", "again", "--no-passphrase"}, pasted).at("address"), made.at("address"));

  EXPECT_THAT(user.failure({"keys", "new", "alice", "--no-passphrase"}), HasSubstr("already has a key"));
  EXPECT_THAT(user.failure({"keys", "restore", "bob", "--no-passphrase"}, "legal winner"), HasSubstr("2 words"));
  EXPECT_THAT(user.failure({"keys", "new", "bob"}), HasSubstr("--no-passphrase"));
  const auto keys = user.json({"keys", "list"}).at("keys").as_array();
  ASSERT_EQ(keys.size(), 2U);
  EXPECT_EQ(keys[1].at("address"), made.at("address"));
}

}  // namespace
}  // namespace crosscheck::cli
