#include <hexfree/fem/io/detail/exodus/classic_header.hpp>

#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <hexfree/core/error.hpp>
#include <hexfree/fem/io/detail/gmsh/scanner.hpp>

// The header is "CDF", a version, the number of records, and then the lists of dimensions, attributes and variables.
// A list is a tag and a count. Numbers are big-endian, and texts and values are padded to 4 bytes.

namespace hexfree::detail::exodus {
namespace {

struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class HeaderWalk {
 public:
  explicit HeaderWalk(std::string_view bytes)
      : bytes_(bytes), count_width_(bytes[3] == 5 ? 8 : 4), offset_width_(bytes[3] == 1 ? 4 : 8) {}

  void run() {
    take(4 + count_width_);
    for (std::uint64_t left = list("dimensions"); left > 0; --left) {
      name();
      lengths_.push_back(number(count_width_));
    }
    attributes();
    for (std::uint64_t left = list("variables"); left > 0; --left) variable();
  }

 private:
  std::string_view take(std::uint64_t size) {
    if (size > bytes_.size() - position_) throw Fault("it ends inside its header");
    position_ += size;
    return bytes_.substr(position_ - size, size);
  }

  std::uint64_t number(int width) {
    std::uint64_t value = 0;
    for (const char byte : take(width)) value = value << 8 | static_cast<unsigned char>(byte);
    return value;
  }

  std::uint64_t count(const char* things, std::uint64_t most) {
    const std::uint64_t value = number(count_width_);
    if (value > most)
      throw Fault(join("its header counts ", value, " ", things, " at byte ", position_ - count_width_));
    return value;
  }

  std::uint64_t list(const char* things) {
    take(4);
    return count(things, bytes_.size());
  }

  std::string_view padded(std::uint64_t size) { return take((size + 3) / 4 * 4).substr(0, size); }
  std::string_view name() { return padded(count("letters in a name", 256)); }

  int size_of_type() {
    constexpr int sizes[] = {1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const std::uint64_t type = number(4);
    if (type < 1 || type > (count_width_ == 8 ? 11 : 6)) throw Fault(join("its header names the unknown type ", type));
    return sizes[type - 1];
  }

  void attributes() {
    for (std::uint64_t left = list("attributes"); left > 0; --left) {
      name();
      const int size = size_of_type();
      padded(size * count("values in an attribute", bytes_.size()));
    }
  }

  void variable() {
    const std::string own_name = gmsh::excerpt(name());
    double size = 1;  // It is 0 for a variable over time, which is no part of the mesh.
    for (std::uint64_t left = count("dimensions of a variable", 1024); left > 0; --left) {
      const std::uint64_t dimension = number(count_width_);
      if (dimension >= lengths_.size()) throw Fault(join(own_name, " has an unknown dimension"));
      size *= static_cast<double>(lengths_[dimension]);
    }
    attributes();
    size *= size_of_type();
    take(count_width_);
    const double end = static_cast<double>(number(offset_width_)) + size;
    if (size > 0 && end > static_cast<double>(bytes_.size()))
      throw Fault(
          join(std::setprecision(15), "it has ", bytes_.size(), " bytes, but ", own_name, " reaches to byte ", end));
  }

  std::string_view bytes_;
  int count_width_;
  int offset_width_;
  std::size_t position_ = 0;
  std::vector<std::uint64_t> lengths_;  // Of the dimensions.
};

}  // namespace

std::string fault_of_classic_file(std::string_view bytes) {
  try {
    HeaderWalk(bytes).run();
    return "";
  } catch (const Fault& fault) {
    return join("the file is cut off or damaged: ", fault.what(), ".");
  }
}

}  // namespace hexfree::detail::exodus
