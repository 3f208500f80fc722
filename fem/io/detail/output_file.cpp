#include <hexfree/fem/io/detail/output_file.hpp>

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <hexfree/core/error.hpp>

namespace hexfree::detail {

namespace fs = std::filesystem;

OutputFile::OutputFile(const char* function, std::string path) : function_(function), path_(std::move(path)) {
  std::error_code failure;
  target_ = fs::weakly_canonical(path_, failure);
  if (failure) fail(failure.message());
  // A rename would also replace a device, or a file that is protected from writing.
  if (const fs::file_status status = fs::status(target_, failure); fs::exists(status)) {
    if (!fs::is_regular_file(status)) fail(fs::is_directory(status) ? "it is a directory" : "it is not a regular file");
    require(access(target_.c_str(), W_OK) == 0);
  }
  temporary_ = target_.parent_path() / join(".hexfree-", getpid(), "-", std::random_device()(), ".tmp");
  file_ = std::fopen(temporary_.c_str(), "wbx");
  require(file_ != nullptr);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!temporary_.empty()) std::remove(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  require(std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
}

void OutputFile::close() {
  require(std::fflush(file_) == 0 && fsync(fileno(file_)) == 0);
  require(std::fclose(std::exchange(file_, nullptr)) == 0);
}

void OutputFile::commit() {
  require(std::rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_.clear();
}

void OutputFile::fail(std::string_view cause) const {
  throw Error(function_, path_, " cannot be written: ", cause, ".");
}

void OutputFile::require(bool succeeded) const {
  if (!succeeded) fail(std::generic_category().message(errno));
}

}  // namespace hexfree::detail
