#include "results/failure_signature.h"

#include <gtest/gtest.h>

namespace assay {
namespace {

Signature Of(const std::string& message, const std::string& output = "") {
  return SignatureOf({.message = message, .output = output});
}

TEST(FailureSignature, IgnoresNumbersAndAddresses) {
  EXPECT_EQ(Of("IOError: 10.0.0.7:5432 took 1.5 s at 0x7f3a"),
            Of("IOError: 10.2.9.14:6000 took 30 s at 0x55D0"));
  EXPECT_EQ(Of("no order 123e4567-e89b-12d3-a456-426614174000"),
            Of("no order fedcbaab-aaaa-bbbb-cccc-abcdefabcdef"));
}

TEST(FailureSignature, TellsKindsStatementsAndWordsApart) {
  EXPECT_NE(Of("Http404: gone"), Of("Http500: gone"));
  EXPECT_NE(Of("IOError: refused"), Of("IOError: reset"));
  EXPECT_NE(Of("the process was killed by SIGSEGV"), Of("the process was killed by SIGABRT"));
  EXPECT_NE(Of("the command exited with code 1"), Of("the command exited with code 2"));
  EXPECT_NE(Of("the command exited with code 1", "no disk"),
            Of("the command exited with code 1", "wrong total"));
  EXPECT_NE(Of("expected 1", "cart_test.cc:10: Failure"),
            Of("expected 1", "cart_test.cc:20: Failure"));
  const std::string padding(2000, 'x');
  EXPECT_NE(Of(padding + " one " + padding), Of(padding + " two " + padding));
}

TEST(FailureSignature, LooksPastALibrarysFrames) {
  const std::string own = "\n\tat shop.CartTest.total(CartTest.java:41)";
  EXPECT_EQ(Of("java.lang.AssertionError", "\tat org.junit.Assert.fail(Assert.java:89)" + own),
            (Signature{.kind = "java.lang.AssertionError",
                       .statement = "CartTest.java:41",
                       .message = "java.lang.AssertionError"}));
}

}  // namespace
}  // namespace assay
