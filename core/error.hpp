#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace hexfree {
namespace detail {

/// Joins the parts as a stream would print them, whatever the program's locale.
template <class... Parts>
std::string join(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

}  // namespace detail

/// @addtogroup start
/// @{

/// The exception that hexfree throws. `what()` reads `hexfree::<function>: <cause>`, and the cause names the argument
/// and its value.
class Error : public std::runtime_error {
 public:
  /// Makes the error of `function`. Its cause is the other arguments, printed one after another as by a stream.
  template <class First, class... Parts>
  Error(std::string_view function, const First& first, const Parts&... parts)
      : std::runtime_error(detail::join("hexfree::", function, ": ", first, parts...)),
        function_length_(function.size()) {}

  /// The name of the function that threw, without the namespace.
  std::string_view function() const { return std::string_view(what()).substr(prefix.size(), function_length_); }

  /// The message without the function's name.
  std::string_view cause() const { return std::string_view(what()).substr(prefix.size() + function_length_ + 2); }

 private:
  static constexpr std::string_view prefix = "hexfree::";
  std::size_t function_length_;
};

/// @}

namespace detail {

/// Code that tries another way after an Error passes these on.
inline bool is_out_of_memory(const Error& error) { return error.function() == "allocate"; }

}  // namespace detail
}  // namespace hexfree
