// What goes into a file comes out, whichever way it is written and read. Our own chunk encoder is
// checked against HDF5's filters, since FileReader reads values through those.

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "numerics/random.hpp"
#include "storage/disk.hpp"
#include "storage/file_template.hpp"
#include "storage/file_writer.hpp"
#include "storage/output_lock.hpp"

namespace rotorgas::storage {
namespace {

class Files : public testing::Test {
 protected:
  Files() { make_folder(folder); }
  ~Files() override { std::filesystem::remove_all(folder); }

  std::filesystem::path seal(FileWriter& writer, const std::string& name) const {
    writer.seal({"run", "test"}, folder / name, false);
    return folder / name;
  }

  std::size_t below(std::size_t limit) { return random.bits() % limit; }

  /// Integers of every width, and doubles and floats of any bits but those of a NaN.
  Array random_rows(Element element, Extents shape) {
    Array array = blank_array({.element = element, .shape = shape}, shape[0]);
    const std::size_t shift = below(64);
    std::visit(
        [&](auto& values) {
          for (auto& value : values) {
            value = static_cast<std::decay_t<decltype(value)>>(
                static_cast<std::int64_t>(random.bits()) >> shift);
          }
        },
        array.values);
    return array;
  }

  std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("rotorgas-storage-" + std::to_string(getpid()));
  Random random{1, 0, Purpose::test, 0};
};

void expect_rows(const ArraySource& source, const Bytes& all, std::size_t first,
                 std::size_t count) {
  const Array rows = source.read_rows("a/b", first, count);
  const std::size_t width = layout_of(rows).row_bytes();
  EXPECT_TRUE(
      std::ranges::equal(bytes_of(rows), ByteSpan(all).subspan(first * width, count * width)))
      << "rows " << first << " + " << count << " of " << width << " bytes";
}

TEST_F(Files, RowsOfAnySizeSurviveWritingJoiningAndReading) {
  // From rows that share a chunk to rows cut into several, in files that are held or streamed.
  for (const std::size_t width : {0, 1, 7, 700, 5461, 5462, 30000, 100001}) {
    for (const Element element : {Element::float64, Element::int64, Element::float32}) {
      const std::size_t most_rows = (below(2) == 0 ? 3000 : 150000) / (width + 1) + 2;
      Bytes all;
      std::size_t total = 0;
      FileWriter joined(folder / "joined.tmp");
      for (int segment = 0; segment < 2; ++segment) {
        FileWriter writer(folder / "segment.tmp");
        std::size_t rows = 0;
        for (int piece = 0; piece < 3; ++piece) {
          const Array array = random_rows(element, {below(most_rows), width, 3});
          writer.add("a/b", array, "some rows");
          all.insert(all.end(), bytes_of(array).begin(), bytes_of(array).end());
          rows += array.shape[0];
        }
        writer.add("a/b", random_rows(element, {1, width, 3}));  // is left out of the join
        ASSERT_TRUE(joined.add_from(FileReader(seal(writer, "segment")), "a/b", rows));
        total += rows;
      }
      const std::size_t first = below(total + 1);
      expect_rows(joined, all, first, total - first);
      const FileReader reader(seal(joined, "joined"));
      reader.verify_if_small();
      EXPECT_EQ(reader.shape("a/b"), (Extents{total, width, 3}));
      EXPECT_EQ(reader.description("a/b"), "some rows");
      expect_rows(reader, all, 0, total);
      expect_rows(reader, all, first, below(total - first + 1));
      EXPECT_THROW(reader.read_rows("a/b", total, 1), InputError);
    }
  }
}

TEST_F(Files, ChecksumsAgreeWithTheLibrarysAtTheEdgesOfTheirRange) {
  for (const std::int64_t word : {0L, -1L, 0xffffL, 0xfffe0100L}) {
    FileWriter writer(folder / "file.tmp");
    const Array array{std::vector<std::int64_t>(300, word), {300}};
    writer.add("a", array);
    EXPECT_EQ(FileReader(seal(writer, "file")).read("a"), array);
  }
}

TEST_F(Files, ATemplateGivesTheBytesThatTheLibraryWouldAndReadsThemBack) {
  FileTemplates shared;
  for (int replica = 0; replica < 6; ++replica) {
    NamedArrays arrays;
    arrays.arrays["reals"] = random_rows(Element::float64, {9000, 3});
    arrays.arrays["text"] = {"replica " + std::to_string(replica * replica)};
    arrays.put_value("number", random.normal());
    arrays.put("none", std::vector<double>{});
    std::vector<std::int64_t> counts(40 * 100);
    for (int k = 0; k < 20 + 400 * (replica / 4); ++k) counts[below(counts.size())] += 1000 + k;
    arrays.put("counts", counts, {40, 100});
    for (std::int64_t& count : counts) count %= replica % 2 == 0 ? 256 : 1;
    arrays.put("small_counts", counts, {40, 100});

    FileTemplates unused;
    FileWriter through_template(folder / "a.tmp", &shared);
    FileWriter through_library(folder / "b.tmp", &unused);
    through_template.add(arrays);
    through_library.add(arrays);
    const auto file = seal(through_template, "a");
    EXPECT_EQ(read_bytes(file), read_bytes(seal(through_library, "b")));

    const auto opened = shared.open(file);
    EXPECT_EQ(dynamic_cast<FileReader*>(opened.get()), nullptr);
    const FileReader reader(file);
    for (const auto& [path, array] : arrays.arrays) {
      EXPECT_EQ(opened->read(path), array) << path;
      EXPECT_EQ(reader.read(path), array) << path;
    }
    EXPECT_EQ(opened->read_rows("reals", 4000, 1000), reader.read_rows("reals", 4000, 1000));

    for (const char* path : {"reals", "text", "number", "counts"}) {
      Bytes bytes = read_bytes(file);
      bytes[reader.slots(path).back().offset + 1] ^= 4U;
      write_bytes(folder / "damaged", bytes);
      EXPECT_THROW(shared.open(folder / "damaged")->read(path), DamagedFile) << path;
      EXPECT_THROW(FileReader(folder / "damaged").read(path), DamagedFile) << path;
    }
  }
}

TEST_F(Files, AFileThatIsNotSealedLeavesNothing) {
  {
    FileWriter writer(folder / "file.tmp");
    writer.add("a", random_rows(Element::float64, {1 << 20}));
    EXPECT_TRUE(is_present(folder / "file.tmp"));
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder));
}

TEST_F(Files, AnOutputHasOneWriterAtATime) {
  for (int turn = 0; turn < 2; ++turn) {
    const OutputLock lock(folder / "file");
    EXPECT_THROW(OutputLock(folder / "file"), OutputBusy);
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder));
}

}  // namespace
}  // namespace rotorgas::storage
