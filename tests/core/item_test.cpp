#include "core/item.h"

#include <gtest/gtest.h>

#include "core/text.h"

namespace crosscheck {
namespace {

TEST(Item, ItsIdIsTheCidOfARawBlock) {
  const std::string cid = "bafkreifzjut3te2nhyekklss27nh3k72ysco7y32koao5eei66wof36n5e";
  EXPECT_EQ(to_text(item_id("hello world")), cid);
  EXPECT_EQ(parse_item_id(cid).value(), item_id("hello world"));
  for (const std::string& wrong : {cid.substr(0, 58), cid + "a", "bafybei" + cid.substr(7), cid.substr(0, 58) + "f",
                                   std::string(), std::string("b")}) {
    EXPECT_FALSE(parse_item_id(wrong)) << wrong;
  }
}

TEST(Item, HasOneEncoding) {
  const Document document{"Caf\u00e9 \"open\"\n", "https://example.org/a?b", "Short."};
  const Bytes bytes = encode_document(document).value();
  EXPECT_EQ(bytes, R"({"title":"Café \"open\"\n","url":"https://example.org/a?b","summary":"Short."})");
  EXPECT_EQ(decode_document(bytes).value(), document);
  EXPECT_EQ(encode_document({"T"}).value(), R"({"title":"T"})");
  EXPECT_EQ(encode_document({"T", "example.org/a"}).value(), R"({"title":"T","url":"https://example.org/a"})");
}

TEST(Item, TakesExactlyEightKibibytes) {
  const size_t room = max_document_bytes - std::string_view(R"({"title":""})").size();
  EXPECT_TRUE(decode_document(encode_document({std::string(room, 'a')}).value()));
  EXPECT_EQ(encode_document({std::string(room + 1, 'a')}).error().code, Code::oversized);
  EXPECT_EQ(decode_document(std::string(max_document_bytes + 1, ' ')).error().code, Code::oversized);
}

TEST(Item, RefusesWhatIsNoDocument) {
  for (const Document& document : std::vector<Document>{
           {" "}, {"\xff"}, {"T", "", "\xed\xa0\x80"}, {"T", "javascript:alert(1)"}, {"T", "https://a b"}}) {
    EXPECT_FALSE(encode_document(document)) << document.title << document.url;
  }
  for (const char* bytes : {"", "[]", "{}", R"({"title":1})", R"({"title":"T"}x)", "{\"title\":\"\xff\"}",
                            R"({"title":"T","url":"file:///a"})"}) {
    EXPECT_FALSE(decode_document(bytes)) << bytes;
  }
  EXPECT_EQ(decode_document(R"({ "language": "en", "title": "T" })").value(), Document{"T"});
}

TEST(Text, PrintableDisarmsControlCodesAndKeepsEveryScript) {
  EXPECT_EQ(printable("\x1b[2J\r\n\x7f\xc2\x9b"), R"(\u001b[2J\u000d\u000a\u007f\u009b)");
  EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), R"(\u202e)");
  EXPECT_EQ(printable("a\x9bz"), "a\ufffdz");
  EXPECT_EQ(printable("Новости 新闻 می\u200cشود"), "Новости 新闻 می\u200cشود");
}

}  // namespace
}  // namespace crosscheck
