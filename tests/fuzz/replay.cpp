// Stands in for libFuzzer's main in other builds: gives each named file to the reader, once.

#include <cstdint>
#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int count, char** names) {
  for (int k = 1; k < count; ++k) {
    std::ifstream file(names[k], std::ios::binary);
    if (!file) {
      std::cerr << "cannot read " << names[k] << '\n';
      return 1;
    }
    const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
  }
  return count > 1 ? 0 : 1;
}
