#include "core/amount.h"

#include <gtest/gtest.h>

namespace crosscheck {

TEST(Amount, ReadsAndWritesTokens) {
  EXPECT_EQ(Amount::parse("5").value(), Amount::tokens(5));
  EXPECT_EQ(Amount::parse(".25").value().units, 250'000U);
  EXPECT_EQ(Amount::parse("0.000001").value().units, 1U);
  for (const char* text : {"0", "10", "0.0001", "18446744073709.551615"}) {
    EXPECT_EQ(Amount::parse(text).value().text(), text);
  }
}

TEST(Amount, RefusesWhatItCouldMisread) {
  for (const char* text : {"", ".", "-1", "+1", "1,5", "1e3", "1.2.3", "0.0000001", " 1", "18446744073709.551616"}) {
    EXPECT_FALSE(Amount::parse(text)) << text;
  }
}

TEST(Amount, AbortsRatherThanWraps) {
  EXPECT_DEATH(static_cast<void>(Amount{1} - Amount{2}), "negative");
  EXPECT_DEATH(static_cast<void>(Amount{UINT64_MAX} + Amount{1}), "fits");
}

}  // namespace crosscheck
