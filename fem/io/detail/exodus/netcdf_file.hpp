#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/core/error.hpp>

namespace hexfree::detail::exodus {

/// A netCDF file in memory. Each failure is an Error with the file's name and the cause.
class NetcdfFile {
 public:
  NetcdfFile(std::string bytes, std::string_view source);
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;
  ~NetcdfFile();

  /// The length of a dimension, or 0 if there is none of that name. Exodus leaves out those of length 0.
  std::size_t count(const std::string& dimension) const;
  bool has(const std::string& variable) const;
  /// The entries of a variable, which must have `size` of them. T is int, long long or double.
  template <class T>
  std::vector<T> read(const std::string& variable, std::size_t size) const;
  /// The `size` rows of a variable of text, without their padding. They are empty if there is no such variable.
  std::vector<std::string> names(const std::string& variable, std::size_t size) const;
  /// Empty if the variable has no such text.
  std::string attribute(const std::string& variable, const char* name) const;

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... cause) const {
    throw Error("read_mesh", source_, ": ", cause...);
  }

 private:
  void check(int status, std::string_view what) const;
  int id_of(const std::string& variable) const;
  std::size_t size_of(const std::string& variable) const;

  std::string bytes_;  // The file, and padding behind a classic one.
  std::size_t file_size_;
  std::string source_;
  int id_ = -1;
};

}  // namespace hexfree::detail::exodus
