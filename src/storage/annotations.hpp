#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace rotorgas::storage {

/// One string, or a list, stored with a fixed length. A plain std::string has a variable length.
struct FixedText {
  std::vector<std::string> strings;
};

/// An HDF5 reference to the object at a path.
struct Reference {
  std::string path;
};

/// A value attached to a dataset or group. A group is made if nothing has the `path`.
struct Attribute {
  std::string path;
  std::string name;
  std::variant<std::int64_t, std::vector<std::int64_t>, std::vector<double>, std::string, FixedText,
               Reference>
      value;
};

/// A second path to a dataset.
struct Link {
  std::string path;
  std::string target;
};

/// All in a file that is not an array.
struct Annotations {
  std::vector<Attribute> attributes;
  std::vector<Link> links;
};

}  // namespace rotorgas::storage
