#pragma once

// Whole numbers and texts as a row of bytes. A number takes 8 bytes in the machine's order, and a text is its length
// and then its bytes. Checkpoints hold such rows, so the encoding must not change.
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include <hexfree/core/error.hpp>

namespace hexfree::detail {

class ByteWriter {
 public:
  void number(std::int64_t value) { bytes_.append(reinterpret_cast<const char*>(&value), sizeof value); }
  void count(std::size_t value) { number(static_cast<std::int64_t>(value)); }
  void text(std::string_view value) {
    count(value.size());
    bytes_.append(value);
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// Throws an Error of `function` where the bytes end too early. They must outlive it.
class ByteReader {
 public:
  ByteReader(std::string_view function, std::string_view bytes) : function_(function), rest_(bytes) {}

  template <class T = std::int64_t>
  T number() {
    std::int64_t value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return static_cast<T>(value);
  }
  /// The length of a list whose items take at least a byte each.
  std::size_t count() {
    const auto value = number<std::size_t>();
    require(value);
    return value;
  }
  std::string text() { return std::string(take(count())); }

 private:
  void require(std::size_t size) const {
    if (size > rest_.size())
      throw Error(function_, "a record needs ", size, " more bytes, but has ", rest_.size(), ".");
  }
  std::string_view take(std::size_t size) {
    require(size);
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view function_;
  std::string_view rest_;
};

}  // namespace hexfree::detail
