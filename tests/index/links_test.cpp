#include "node/index/links.h"

#include <gtest/gtest.h>

#include <random>

#include "node/index/words.h"

namespace crosscheck::node::index {
namespace {

std::string normal(std::string_view url) { return read_link(url).value_or(Link{"", "no link"}).normalised; }

}  // namespace

TEST(Links, VariantsOfALinkAreEqual) {
  for (const char* variant : {
           "http://example.org/news/caf%C3%A9?id=7&page=2",
           "HTTPS://WWW.Example.ORG./news/caf%c3%a9/?page=2&id=7",
           "https://m.example.org:443/news/café?id=7&page=2#comments",
           "https://someone@example.org/old/../news/./caf%C3%A9/index.html?%69d=7&page=2&",
           "https://example.org/news/café?utm_source=a&id=7&UTM_Medium=b&page=2&fbclid=x|y&gclid=100%",
           " example.org/news/café?id=7&page=2#:~:text=quoted#twice",
       }) {
    EXPECT_EQ(normal(variant), "example.org/news/caf%C3%A9?id=7&page=2") << variant;
  }
  EXPECT_EQ(normal("https://example.org/?q=a+b"), normal("https://example.org?q=a%20b"));
  EXPECT_EQ(normal("https://www.youtube.com/watch?v=abc&feature=share&si=1"), "youtube.com/watch?v=abc");
  EXPECT_EQ(normal("http://[::1]:8080/a[1]"), "[::1]:8080/a%5B1%5D");
}

TEST(Links, DifferentArticlesStayApart) {
  const std::vector<std::string> paths{
      "",          "/a",     "/A",       "/a/b",      "/a%2Fb",           "/a//b",           "/a?id=1",    "/a?id=2",
      "/a?ID=1",   "/a?1",   "/a?2",     "/a?s=1",    "/a?ref=1",         "/a?si=1",         "/a#/one",    "/a#/two",
      "/a#!three", "/a?p=+", "/a?p=%2B", "/a?x=1&y",  "/a?x=1%26y",       "/a?x=1&x=2",      "/a?x=2&x=1", ":8080/a",
      ".uk/a",     "/%FF",   "/%FE",     "/a%3Fid=1", "/?u=http://a.org", "/?u=http://b.org"};
  std::set<std::string> forms{normal("https://news.example.org/a"), normal("https://m.org/"), normal("https://org/")};
  for (const std::string& path : paths) forms.insert(normal("https://example.org" + path));
  EXPECT_EQ(forms.size(), paths.size() + 3);
  EXPECT_FALSE(forms.contains("no link"));
}

TEST(Links, TheDomainIsWhereABrowserGoes) {
  EXPECT_EQ(read_link("https://trusted.example@other.example/a")->domain, "other.example");
  EXPECT_EQ(read_link("https://other.example\\@trusted.example/a")->domain, "other.example");
  EXPECT_EQ(read_link("https://пример.example/a")->domain, "пример.example");
  for (const char* text : {"", "https://", "https:///a", "javascript:alert(1)", "ftp://example.org/a", "two words",
                           "https://trusted.example%2Fa.other.example/", "https://%FF.example/",
                           "https://a@trusted.example@other.example/"}) {
    EXPECT_EQ(normal(text), "no link") << text;
  }
}

TEST(Links, AnyTextIsReadWithoutAFault) {
  constexpr std::string_view signs = "ab1.:/?#&=%+@[]\\ 2F\xc3\xa9";
  std::mt19937 random(1);
  size_t links = 0;
  for (int trial = 0; trial < 50'000; ++trial) {
    std::string text = trial % 2 == 0 ? "https://a.example" : "";
    for (size_t length = random() % 14; length > 0; --length) text += signs[random() % signs.size()];
    ASSERT_NO_THROW(words_of_link(text)) << text;
    links += read_link(text).has_value() ? 1 : 0;
  }
  EXPECT_GT(links, 5000U);
}

}  // namespace crosscheck::node::index
