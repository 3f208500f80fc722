#include <hexfree/fem/io/detail/exodus/netcdf_file.hpp>

#include <netcdf.h>
#include <netcdf_mem.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <hexfree/core/detail/host_memory.hpp>
#include <hexfree/fem/io/detail/exodus/classic_header.hpp>

namespace hexfree::detail::exodus {
namespace {

/// Fortran pads with blanks, and C leaves anything behind the first zero.
std::string without_padding(std::string_view text) {
  text = text.substr(0, text.find('\0'));
  return std::string(text.substr(0, text.find_last_not_of(' ') + 1));
}

}  // namespace

NetcdfFile::NetcdfFile(std::string bytes, std::string_view source)
    : bytes_(std::move(bytes)), file_size_(bytes_.size()), source_(source) {
  if (bytes_.starts_with("CDF")) {
    if (const std::string fault = fault_of_classic_file(bytes_); !fault.empty()) fail(fault);
    // netCDF reads a header in whole blocks, and fails where the last one passes the end of a small file.
    bytes_.append(std::size_t{1} << 16, '\0');
  }
  // The name is not the path, which netCDF might take for the address of a server.
  check(nc_open_mem("mesh", NC_NOWRITE, bytes_.size(), bytes_.data(), &id_), "its header");
}

NetcdfFile::~NetcdfFile() { nc_close(id_); }

void NetcdfFile::check(int status, std::string_view what) const {
  if (status == NC_ERANGE) fail(what, " has a number that does not fit 32 bits.");
  if (status != NC_NOERR)
    fail("the file is cut off or damaged: netCDF cannot read ", what, " (", nc_strerror(status), ").");
}

std::size_t NetcdfFile::count(const std::string& dimension) const {
  int id = 0;
  std::size_t length = 0;
  if (nc_inq_dimid(id_, dimension.c_str(), &id) == NC_NOERR) check(nc_inq_dimlen(id_, id, &length), dimension);
  // Each thing that is counted takes a number, and zlib packs no more than 1032 bytes into one.
  const std::size_t most = file_size_ * (bytes_.starts_with("CDF") ? 1 : 1032) / 4;
  if (length > most && !dimension.ends_with("_global"))
    fail(dimension, " is ", length, ", which a file of ", file_size_, " bytes cannot hold.");
  return length;
}

bool NetcdfFile::has(const std::string& variable) const {
  int id = 0;
  return nc_inq_varid(id_, variable.c_str(), &id) == NC_NOERR;
}

int NetcdfFile::id_of(const std::string& variable) const {
  int id = 0;
  if (nc_inq_varid(id_, variable.c_str(), &id) != NC_NOERR) fail("the variable ", variable, " is missing.");
  return id;
}

std::size_t NetcdfFile::size_of(const std::string& variable) const {
  int rank = 0;
  check(nc_inq_varndims(id_, id_of(variable), &rank), variable);
  std::vector<int> dimensions(rank);
  check(nc_inq_vardimid(id_, id_of(variable), dimensions.data()), variable);
  double size = 1;
  for (const int dimension : dimensions) {
    std::size_t length = 0;
    check(nc_inq_dimlen(id_, dimension, &length), variable);
    size *= static_cast<double>(length);
  }
  if (size > 1032.0 * static_cast<double>(file_size_))
    fail(variable, " has ", size, " entries, which a file of ", file_size_, " bytes cannot hold.");
  require_host_bytes("read_mesh", join(variable, " of ", source_), 8 * size);
  return static_cast<std::size_t>(size);
}

template <class T>
std::vector<T> NetcdfFile::read(const std::string& variable, std::size_t size) const {
  if (size == 0) return {};
  if (const std::size_t own = size_of(variable); own != size)
    fail(variable, " has ", own, " entries, but the file's counts call for ", size, ".");
  std::vector<T> values(size);
  if constexpr (std::is_same_v<T, double>)
    check(nc_get_var_double(id_, id_of(variable), values.data()), variable);
  else if constexpr (std::is_same_v<T, int>)
    check(nc_get_var_int(id_, id_of(variable), values.data()), variable);
  else
    check(nc_get_var_longlong(id_, id_of(variable), values.data()), variable);
  return values;
}

template std::vector<int> NetcdfFile::read(const std::string&, std::size_t) const;
template std::vector<long long> NetcdfFile::read(const std::string&, std::size_t) const;
template std::vector<double> NetcdfFile::read(const std::string&, std::size_t) const;

std::vector<std::string> NetcdfFile::names(const std::string& variable, std::size_t size) const {
  std::vector<std::string> rows(size);
  if (size == 0 || !has(variable)) return rows;
  std::string text(size_of(variable), '\0');
  if (text.size() % size != 0) fail(variable, " does not have ", size, " names.");
  check(nc_get_var_text(id_, id_of(variable), text.data()), variable);
  const std::size_t width = text.size() / size;
  for (std::size_t k = 0; k < size; ++k) rows[k] = without_padding(std::string_view(text).substr(k * width, width));
  return rows;
}

std::string NetcdfFile::attribute(const std::string& variable, const char* name) const {
  nc_type type = NC_NAT;
  std::size_t length = 0;
  if (nc_inq_att(id_, id_of(variable), name, &type, &length) != NC_NOERR || length > file_size_) return "";
  if (type == NC_STRING && length == 1) {  // As Python's h5netcdf writes it.
    char* text = nullptr;
    check(nc_get_att_string(id_, id_of(variable), name, &text), name);
    const std::string copy = text != nullptr ? text : "";
    nc_free_string(1, &text);
    return without_padding(copy);
  }
  std::string text(length, '\0');
  check(nc_get_att_text(id_, id_of(variable), name, text.data()), name);
  return without_padding(text);
}

}  // namespace hexfree::detail::exodus
