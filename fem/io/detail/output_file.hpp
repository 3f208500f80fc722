#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace hexfree::detail {

/// A file that is written under a temporary name beside its path, and is removed again unless it is committed.
/// Every failure is an Error of `function` with the path and the cause.
class OutputFile {
 public:
  OutputFile(const char* function, std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Where the bytes go until the commit. Other processes may write there too.
  const std::filesystem::path& temporary_path() const { return temporary_; }
  void write(std::string_view bytes);
  /// Waits until the bytes are on the disk.
  void close();
  /// Gives the closed file its name.
  void commit();

 private:
  [[noreturn]] void fail(std::string_view cause) const;
  void require(bool succeeded) const;

  const char* function_;
  std::string path_;
  std::filesystem::path target_;  // The path, or the file that it links to.
  std::filesystem::path temporary_;
  std::FILE* file_ = nullptr;
};

}  // namespace hexfree::detail
