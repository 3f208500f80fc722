#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <hexfree/core/error.hpp>

namespace hexfree::detail::gmsh {

template <class... Parts>
[[noreturn]] void refuse(std::string_view source, const Parts&... cause) {
  throw Error("read_gmsh", source, ": ", cause...);
}

/// Reads the sections and the numbers of a Gmsh file, as text or in binary. It never reads past the end, and its
/// errors say where it stands. Each `what` names the expected value, as in "a node tag".
class Scanner {
 public:
  Scanner(std::string_view bytes, std::string_view source) : bytes_(bytes), source_(source) {}

  /// Moves behind the next line that opens a section, and returns the name without its $.
  std::optional<std::string_view> open_section();
  /// Reads the closing line, which must come next.
  void close_section();
  /// Moves behind the closing line, whatever comes before it.
  void skip_section();

  /// Reads the integer 1 that shows a binary file's byte order. `count_bytes` is the size of its size_t.
  void read_byte_order(int count_bytes);
  /// Takes the sections that follow as text.
  void read_as_text() { count_bytes_ = 0; }
  /// In a binary file, the rest of this section is binary from the next line on.
  void begin_data();

  /// The next word of text.
  std::string_view word(const char* what);
  /// Moves past the next word if it is this one.
  bool accept(std::string_view text);
  /// Whether the line goes on with this character.
  bool next_is(char c);
  /// What is left of the line, without blanks at its ends.
  std::string_view rest_of_line();

  int integer(const char* what);
  /// A tag or a count, which is not negative. In binary it is an int in format 2, and a size_t in format 4.
  std::int64_t natural(const char* what);
  /// A count of records with at least `numbers` numbers each, which the rest of the file must be able to hold.
  std::int64_t count(const char* what, int numbers);
  /// A finite number.
  double real(const char* what);
  /// Passes over real numbers whose values are not needed, and may be out of range.
  void skip_reals(std::int64_t count);
  /// Likewise for tags.
  void skip_naturals(int count);

  /// Where the last value began.
  std::size_t mark() const { return mark_; }
  /// In text, the record that began at `start` must end its line.
  void end_record(std::size_t start, const char* what);

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... cause) const {
    refuse(place(), cause...);
  }

 private:
  std::string place() const;
  [[noreturn]] void fail_at_end(const char* what);
  std::string_view next_word();
  void skip_blanks();
  template <class T>
  T binary(const char* what);
  template <class T>
  T text(const char* what);

  std::string_view bytes_;
  std::string_view source_;
  std::string_view section_;
  std::size_t position_ = 0;
  std::size_t mark_ = 0;
  int count_bytes_ = 0;  // 0 in a text file.
  bool swap_bytes_ = false;
  bool in_binary_ = false;
};

/// The start of a piece of the file, fit to be printed.
std::string excerpt(std::string_view text);

}  // namespace hexfree::detail::gmsh
