#include "input/text.hpp"

#include <gtest/gtest.h>

#include <string>

#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

using namespace std::string_literals;

TEST(Text, KeepsUtf8AndTakesOtherBytesAsWindows1252) {
  EXPECT_EQ(plain_text("aé€😀", "text"), "aé€😀");
  EXPECT_EQ(plain_text("\xe9 é \x80", "text"), "é é €");
  EXPECT_EQ(plain_text("\xc0\xaf", "text"), "À¯");            // an overlong slash
  EXPECT_EQ(plain_text("\xed\xb0\xb0", "text"), "í°°");       // a surrogate
  EXPECT_EQ(plain_text("\xf4\xb0\xb0\xb0", "text"), "ô°°°");  // beyond Unicode
  EXPECT_EQ(plain_text("a\xe2\x82", "text"), "aâ‚");          // cut short
}

TEST(Text, ReadsUtf16InEitherOrder) {
  EXPECT_EQ(plain_text("\xff\xfex\0\x3d\xd8\x00\xde"s, "text"), "x😀");
  EXPECT_EQ(plain_text("\0x\xd8\x3d\xde\x00"s, "text"), "x😀");
  EXPECT_EQ(plain_text("x\0\x3d\xd8y\0\x00\xde\x3d\xd8"s, "text"), "x\ufffdy\ufffd\ufffd");
}

TEST(Text, StraightensTypographyAndLineEnds) {
  EXPECT_EQ(plain_text("\ufeff“a”\u00a0−1\r\nb\rc", "text"), "\"a\" -1\nb\nc");
  EXPECT_THROW(plain_text("PK\3\4\0\0"s, "text"), InputError);
}

}  // namespace
}  // namespace rotorgas
