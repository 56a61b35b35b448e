#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "arrays/stored_name.hpp"
#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas {
namespace {

RC_GTEST_PROP(StoredName, IsOnePartOfAPathAndReadsBack, (const std::string& name)) {
  const std::string stored = stored_name(name);
  RC_ASSERT(stored.find('/') == std::string::npos);
  RC_ASSERT(plain_name(stored) == name);
}

TEST(StoredName, IsNeverThatOfADataset) {
  for (const std::string_view word : reserved_names) EXPECT_NE(stored_name(word), word);
  EXPECT_EQ(stored_name("rotor"), "rotor");
}

TEST(NamedArrays, RefuseAnotherPathTypeOrSize) {
  NamedArrays arrays;
  arrays.put<double>("energy", {1, 2});
  EXPECT_EQ(arrays.get<double>("energy", 2)[1], 2);
  EXPECT_THROW(arrays.at("time"), InputError);
  EXPECT_THROW(arrays.get<float>("energy", 2), InputError);
  EXPECT_THROW(arrays.value<double>("energy"), InputError);
}

}  // namespace
}  // namespace rotorgas
