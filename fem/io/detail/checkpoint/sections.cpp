#include <hexfree/fem/io/detail/checkpoint/sections.hpp>

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <hexfree/comm/detail/distribution.hpp>
#include <hexfree/core/detail/agreement.hpp>
#include <hexfree/core/detail/bytes.hpp>
#include <hexfree/fem/mesh/detail/checks/findings.hpp>

namespace hexfree::detail::checkpoint {
namespace {

constexpr const char* writer_function = "write_checkpoint";
/// As in PNG, the first byte and the line ends show a transfer in text mode.
constexpr std::string_view signature = "\x89hexfree\r\n\x1a\nckpt";
constexpr std::int64_t format_version = 1;
constexpr std::int64_t header_bytes = 48;

struct Checksum {
  std::int64_t bytes = 0;
  std::int64_t crc = 0;

  void add(std::span<const std::byte> more) {
    if (more.empty()) return;  // zlib would start anew at a null pointer.
    crc = static_cast<std::int64_t>(crc32_z(crc, reinterpret_cast<const Bytef*>(more.data()), more.size()));
    bytes += std::ssize(more);
  }

  /// Of the bytes of all ranks, in rank order. Collective.
  Checksum of_all_ranks(const Communicator& comm) const {
    Checksum all;
    for (const Checksum& part : comm.all_gather(*this))
      all = {all.bytes + part.bytes, static_cast<std::int64_t>(crc32_combine(all.crc, part.crc, part.bytes))};
    return all;
  }
};

std::span<const std::byte> bytes_of_text(const std::string& text) { return std::as_bytes(std::span(text)); }

std::int64_t crc_of(const std::string& text) {
  Checksum sum;
  sum.add(bytes_of_text(text));
  return sum.crc;
}

void require_little_endian(const char* function) {
  if (std::endian::native != std::endian::little) throw Error(function, "checkpoints need a little-endian machine.");
}

}  // namespace

SectionWriter::SectionWriter(const Communicator& comm, const std::string& path)
    : comm_(comm), path_(path), end_(header_bytes) {
  require_little_endian(writer_function);
  if (!is_same_on_all_ranks(comm, path))
    throw Error(writer_function, "path is not the same on all ranks. They write one file.");
  if (!std::filesystem::path(path).has_filename())
    throw Error(writer_function, "path is \"", path, "\", which names no file.");
  comm.fail_together(writer_function, [&] {
    if (comm.rank() == 0) file_.emplace(writer_function, path).close();
  });
  const std::string temporary = first_text(comm, file_ ? file_->temporary_path().string() : "");
  // A rank that cannot open the file might leave the others waiting in MPI_File_open.
  comm.fail_together(writer_function, [&] {
    if (!std::ifstream(temporary))
      throw Error(writer_function, path, " cannot be written: rank ", comm.rank(),
                  " does not share that folder with rank 0.");
  });
  const int code = MPI_File_open(comm.get(), temporary.c_str(), MPI_MODE_WRONLY, MPI_INFO_NULL, &handle_);
  comm.fail_together(writer_function, [&] { check(code); });
  MPI_File_set_errhandler(handle_, MPI_ERRORS_RETURN);
}

SectionWriter::~SectionWriter() {
  if (handle_ != MPI_FILE_NULL) MPI_File_close(&handle_);
}

void SectionWriter::check(int code) const {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING + 1> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw Error(writer_function, path_, " cannot be written: ", text.data(), ". Check the room on the disk.");
}

void SectionWriter::write_at(std::int64_t offset, std::span<const std::byte> bytes) const {
  constexpr std::size_t most = std::size_t{1} << 30;  // MPI counts in int.
  for (std::size_t first = 0; first < bytes.size(); first += most) {
    const auto count = static_cast<int>(std::min(most, bytes.size() - first));
    MPI_Status status;
    check(MPI_File_write_at(handle_, offset + static_cast<MPI_Offset>(first), &bytes[first], count, MPI_BYTE, &status));
    int written = 0;
    MPI_Get_count(&status, MPI_BYTE, &written);
    check(written == count ? MPI_SUCCESS : MPI_ERR_NO_SPACE);
  }
}

void SectionWriter::add(Section section, std::span<const std::byte> own) {
  const std::int64_t first = end_ + consecutive_range(comm_, std::ssize(own)).begin;
  comm_.fail_together(writer_function, [&] { write_at(first, own); });
  Checksum sum;
  sum.add(own);
  sum = sum.of_all_ranks(comm_);
  section.offset = end_;
  section.bytes = sum.bytes;
  section.checksum = sum.crc;
  sections_.push_back(section);
  end_ += sum.bytes;
}

void SectionWriter::commit() {
  ByteWriter directory;
  directory.count(sections_.size());
  for (const Section& section : sections_) {
    directory.number(static_cast<int>(section.kind));
    directory.text(section.name);
    for (const std::int64_t fact : section.facts) directory.number(fact);
    for (const std::int64_t number : {section.offset, section.bytes, section.checksum}) directory.number(number);
  }
  ByteWriter header;
  for (const std::int64_t number :
       {format_version, end_, std::int64_t{std::ssize(directory.bytes())}, crc_of(directory.bytes())})
    header.number(number);
  comm_.fail_together(writer_function, [&] {
    if (comm_.rank() > 0) return;
    write_at(end_, bytes_of_text(directory.bytes()));
    write_at(0, bytes_of_text(std::string(signature) + header.bytes()));
  });
  const int synced = MPI_File_sync(handle_);
  const int closed = MPI_File_close(&handle_);
  handle_ = MPI_FILE_NULL;
  comm_.fail_together(writer_function, [&] { check(synced != MPI_SUCCESS ? synced : closed); });
  comm_.fail_together(writer_function, [&] {
    if (file_) file_->commit();
  });
}

SectionReader::SectionReader(const Communicator& comm, const std::string& path) : comm_(comm), path_(path) {
  require_little_endian("Checkpoint");
  if (!is_same_on_all_ranks(comm, path))
    throw Error("Checkpoint", "path is not the same on all ranks. They read one file.");
  comm.fail_together("Checkpoint", [&] { read_directory(); });
  std::string checksums;
  for (const Section& section : sections_) checksums += join(section.checksum, ' ');
  if (!is_same_on_all_ranks(comm, checksums)) fail("the ranks see different files at this path.");
  for (const Section& section : sections_) verify(section);
}

void SectionReader::read_at(std::int64_t offset, std::span<std::byte> bytes) {
  file_.clear();
  if (!file_.seekg(offset).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)))
    fail("reading failed after byte ", offset + file_.gcount(), ".");
}

void SectionReader::read_directory() {
  std::error_code failure;
  if (!std::filesystem::is_regular_file(path_, failure))
    fail("the file cannot be opened: ", failure ? failure.message() : "it is not a regular file", ".");
  file_.open(path_, std::ios::binary);
  if (!file_) fail("the file cannot be opened: ", std::generic_category().message(errno), ".");
  const std::int64_t size = file_.seekg(0, std::ios::end).tellg();
  const auto text_at = [&](std::int64_t offset, std::int64_t count) {
    std::string text(count, '\0');
    read_at(offset, std::as_writable_bytes(std::span(text)));
    return text;
  };

  const std::string start = text_at(0, std::min(size, header_bytes));
  if (start.starts_with("\x1F\x8B")) fail("the file is compressed. Unpack it with gunzip.");
  if (!signature.starts_with(start.substr(0, signature.size())))
    fail(start.find("hexfree") < 4 ? "the file is altered in its signature, as by a transfer in text mode."
                                   : "this is not a checkpoint of hexfree.");
  if (size < header_bytes) fail("the file is cut off: it has only ", size, " bytes.");
  ByteReader header("Checkpoint", std::string_view(start).substr(signature.size()));
  if (const auto version = header.number(); version != format_version)
    fail("its format has version ", version, ", but this release of hexfree reads version ", format_version,
         ". A later release has written it, or it is altered.");
  const auto offset = header.number();
  const auto bytes = header.number();
  if (offset < header_bytes || bytes < 0 || offset > std::int64_t{1} << 60 || bytes > std::int64_t{1} << 30)
    fail("the file is altered in its header.");
  if (size != offset + bytes)
    fail("the file is ", size < offset + bytes ? "cut off" : "altered", ": it has ", size,
         " bytes, but its header says ", offset + bytes, ".");
  const std::string directory = text_at(offset, bytes);
  if (crc_of(directory) != header.number()) fail("the file is altered: the checksum of its directory does not match.");

  ByteReader in("Checkpoint", directory);
  for (std::size_t left = in.count(); left > 0; --left) {
    Section& section = sections_.emplace_back(Section{in.number<Kind>(), in.text()});
    for (std::int64_t& fact : section.facts) fact = in.number();
    for (std::int64_t* number : {&section.offset, &section.bytes, &section.checksum}) *number = in.number();
    if (section.offset < 0 || section.bytes < 0 || section.bytes > offset - section.offset)
      fail("the file is altered: the section \"", section.name, "\" lies outside it.");
  }
}

void SectionReader::verify(const Section& section) {
  Checksum sum;
  comm_.fail_together("Checkpoint", [&] {
    const IndexRange share = even_range(comm_, section.bytes);
    std::vector<std::byte> piece;
    for (std::int64_t first = share.begin; first < share.end; first += std::ssize(piece)) {
      piece.resize(std::min(std::int64_t{1} << 22, share.end - first));
      read_at(section.offset + first, piece);
      sum.add(piece);
    }
  });
  if (sum.of_all_ranks(comm_).crc != section.checksum)
    fail("the file is altered: the checksum of ", section.kind == Kind::mesh ? "the mesh's " : "the entry ", '"',
         section.name, "\" does not match.");
}

const Section* SectionReader::find(Kind kind, std::string_view name) const {
  for (const Section& section : sections_)
    if (section.kind == kind && section.name == name) return &section;
  return nullptr;
}

}  // namespace hexfree::detail::checkpoint
