#include <hexfree/fem/io/detail/gmsh/scanner.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>

namespace hexfree::detail::gmsh {
namespace {

bool ends_line(char c) { return c == '\n' || c == '\r'; }
bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\v' || c == '\f'; }
bool is_space(char c) { return is_blank(c) || ends_line(c); }

}  // namespace

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string result(text.substr(0, longest));
  std::replace_if(
      result.begin(), result.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return text.size() > longest ? result + "..." : result;
}

std::string Scanner::place() const {
  if (count_bytes_ > 0) return join(source_, ", byte ", mark_);
  std::size_t line = 1;
  for (std::size_t i = 0; i < mark_; ++i)
    if (ends_line(bytes_[i]) && bytes_.substr(i, 2) != "\r\n") ++line;
  return join(source_, ", line ", line);
}

void Scanner::fail_at_end(const char* what) {
  mark_ = bytes_.size();
  fail("the file ends inside $", excerpt(section_), ", where ", what,
       " should follow. It was cut off: save or copy it again.");
}

void Scanner::skip_blanks() {
  while (position_ < bytes_.size() && is_blank(bytes_[position_])) ++position_;
}

std::string_view Scanner::next_word() {
  while (position_ < bytes_.size() && is_space(bytes_[position_])) ++position_;
  mark_ = position_;
  while (position_ < bytes_.size() && !is_space(bytes_[position_])) ++position_;
  return bytes_.substr(mark_, position_ - mark_);
}

std::string_view Scanner::word(const char* what) {
  std::string_view result = next_word();
  for (; result == "$Comments"; result = next_word())
    while (result != "$EndComments" && !result.empty()) result = next_word();
  if (result.empty()) fail_at_end(what);
  return result;
}

bool Scanner::accept(std::string_view text) {
  const std::size_t before = position_;
  if (next_word() == text) return true;
  position_ = before;
  return false;
}

bool Scanner::next_is(char c) {
  skip_blanks();
  return bytes_.substr(position_).starts_with(c);
}

std::string_view Scanner::rest_of_line() {
  skip_blanks();
  const std::size_t start = position_;
  while (position_ < bytes_.size() && !ends_line(bytes_[position_])) ++position_;
  std::string_view rest = bytes_.substr(start, position_ - start);
  while (!rest.empty() && is_blank(rest.back())) rest.remove_suffix(1);
  return rest;
}

std::optional<std::string_view> Scanner::open_section() {
  for (std::string_view first = next_word(); !first.empty(); first = next_word()) {
    if (first.front() == '$' && !first.starts_with("$End")) return section_ = first.substr(1);
    rest_of_line();
  }
  return std::nullopt;
}

void Scanner::close_section() {
  in_binary_ = false;
  const std::string closing = join("$End", section_);
  const std::string_view found = word(closing.c_str());
  if (found == closing) return;
  if (position_ == bytes_.size() && closing.starts_with(found)) fail_at_end(closing.c_str());
  fail("expected ", closing, ", but found '", excerpt(found), "'. The section holds more than its counts say.");
}

void Scanner::skip_section() {
  for (std::string_view found = next_word(); !found.empty(); found = next_word())
    // Binary data may run up to the $.
    if (found.ends_with(section_) && found.substr(0, found.size() - section_.size()).ends_with("$End")) return;
  fail_at_end("its closing line");
}

void Scanner::read_byte_order(int count_bytes) {
  count_bytes_ = count_bytes;
  swap_bytes_ = false;
  begin_data();
  const auto one = binary<std::int32_t>("the mark of the byte order");
  swap_bytes_ = one == 0x01000000;
  if (one != 1 && !swap_bytes_)
    fail("the header says binary, but the integer 1 does not follow it. Save the file again.");
}

void Scanner::begin_data() {
  if (count_bytes_ == 0) return;
  rest_of_line();
  if (position_ < bytes_.size()) position_ += bytes_.substr(position_, 2) == "\r\n" ? 2 : 1;
  in_binary_ = true;
}

template <class T>
T Scanner::binary(const char* what) {
  std::array<char, sizeof(T)> raw{};
  if (bytes_.size() - position_ < raw.size()) fail_at_end(what);
  mark_ = position_;
  position_ += bytes_.copy(raw.data(), raw.size(), position_);
  if (swap_bytes_) std::reverse(raw.begin(), raw.end());
  return std::bit_cast<T>(raw);
}

template <class T>
T Scanner::text(const char* what) {
  const std::string_view found = word(what);
  const std::string_view digits = found.starts_with('+') && !found.starts_with("+-") ? found.substr(1) : found;
  T value{};
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  const bool whole = result.ptr == digits.data() + digits.size();
  if (whole && result.ec == std::errc()) return value;

  if (position_ == bytes_.size()) fail_at_end(what);
  if (whole && result.ec == std::errc::result_out_of_range)
    fail(what, " is ", excerpt(found), ", which is outside the range of finite numbers that can be read.");
  const char* hint = "";
  if (found.front() == '$') hint = " The section holds less than its counts say.";
  if (std::is_floating_point_v<T> && found.find(',') != std::string_view::npos)
    hint = " Numbers need a decimal point, not a comma.";
  fail("expected ", what, " in $", section_, ", but found '", excerpt(found), "'.", hint);
}

int Scanner::integer(const char* what) { return in_binary_ ? binary<std::int32_t>(what) : text<int>(what); }

std::int64_t Scanner::natural(const char* what) {
  const std::int64_t value = !in_binary_         ? text<std::int64_t>(what)
                             : count_bytes_ == 8 ? binary<std::int64_t>(what)
                                                 : binary<std::int32_t>(what);
  if (value < 0) fail(what, " is ", value, ", but it cannot be negative.");
  return value;
}

std::int64_t Scanner::count(const char* what, int numbers) {
  const std::int64_t value = natural(what);
  const std::size_t left = bytes_.size() - position_;
  const std::size_t least_bytes = in_binary_ ? 4 : 2;
  if (static_cast<std::size_t>(value) > left / (least_bytes * numbers))
    fail(what, " is ", value, ", but the file ends after ", left,
         " more bytes. It was cut off, or the count is wrong.");
  return value;
}

double Scanner::real(const char* what) {
  const double value = in_binary_ ? binary<double>(what) : text<double>(what);
  if (!std::isfinite(value)) fail(what, " is ", value, ", which is not finite.");
  return value;
}

void Scanner::skip_reals(std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    if (in_binary_)
      binary<double>("a number");
    else if (word("a number").front() == '$')
      fail("$", section_, " ends early. It holds less than its counts say.");
  }
}

void Scanner::skip_naturals(int count) {
  if (!in_binary_ || count_bytes_ == sizeof(double)) return skip_reals(count);
  for (int i = 0; i < count; ++i) integer("a tag");
}

void Scanner::end_record(std::size_t start, const char* what) {
  if (in_binary_) return;
  skip_blanks();
  if (position_ == bytes_.size() || ends_line(bytes_[position_])) return;
  mark_ = start;
  fail("the line has too few or too many numbers for ", what, ".");
}

}  // namespace hexfree::detail::gmsh
