#pragma once

// The container of a checkpoint: a header, sections of bytes, and a directory of those. docs/checkpoints.md gives the
// format. Every function is collective, and throws its errors on all ranks.
#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/comm/partitioner.hpp>
#include <hexfree/core/detail/host_memory.hpp>
#include <hexfree/core/error.hpp>
#include <hexfree/fem/io/detail/output_file.hpp>

namespace hexfree::detail::checkpoint {

/// Files hold these numbers, so they must not change.
enum class Kind { mesh = 0, numbers = 1, vector = 2, cell_points = 3, face_points = 4, faces = 5 };

struct Section {
  Kind kind;
  std::string name;
  std::array<std::int64_t, 5> facts{};  // Their meaning depends on the kind.
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
  std::int64_t checksum = 0;
};

/// Writes under a temporary name, and removes that file again unless it is committed.
class SectionWriter {
 public:
  SectionWriter(const Communicator& comm, const std::string& path);
  SectionWriter(const SectionWriter&) = delete;
  SectionWriter& operator=(const SectionWriter&) = delete;
  ~SectionWriter();

  /// The section's bytes are those of all ranks, in rank order.
  void add(Section section, std::span<const std::byte> own);
  template <class T>
  void add(const Section& section, const std::vector<T>& own) {
    add(section, std::as_bytes(std::span(own)));
  }
  void commit();

 private:
  void check(int code) const;
  void write_at(std::int64_t offset, std::span<const std::byte> bytes) const;

  Communicator comm_;
  std::string path_;
  std::optional<OutputFile> file_;  // On rank 0.
  MPI_File handle_ = MPI_FILE_NULL;
  std::vector<Section> sections_;
  std::int64_t end_;
};

class SectionReader {
 public:
  /// Checks every byte of the file.
  SectionReader(const Communicator& comm, const std::string& path);

  const Communicator& comm() const { return comm_; }
  const std::vector<Section>& sections() const { return sections_; }
  /// Null if there is none. This one does not communicate.
  const Section* find(Kind kind, std::string_view name) const;

  /// Some items of a section, each of `width` values.
  template <class T>
  std::vector<T> read(const Section& section, IndexRange items, std::size_t width = 1) {
    const std::size_t count = (items.end - items.begin) * width;
    require_host_bytes(comm_, "Checkpoint", path_, static_cast<double>(count * sizeof(T)));
    std::vector<T> values;
    comm_.fail_together("Checkpoint", [&] {
      if (static_cast<std::int64_t>(items.end * width * sizeof(T)) > section.bytes)
        fail("the section \"", section.name, "\" is shorter than its mesh needs.");
      values.resize(count);
      read_at(section.offset + static_cast<std::int64_t>(items.begin * width * sizeof(T)),
              std::as_writable_bytes(std::span(values)));
    });
    return values;
  }
  /// All of it.
  template <class T>
  std::vector<T> read(const Section& section) {
    return read<T>(section, {0, section.bytes / static_cast<std::int64_t>(sizeof(T))});
  }

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... cause) const {
    throw Error("Checkpoint", path_, ": ", cause...);
  }

 private:
  void read_at(std::int64_t offset, std::span<std::byte> bytes);
  void read_directory();
  void verify(const Section& section);

  Communicator comm_;
  std::string path_;
  std::ifstream file_;
  std::vector<Section> sections_;
};

}  // namespace hexfree::detail::checkpoint
