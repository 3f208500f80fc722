#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include <hexfree/fem/mesh/detail/data/mesh_data.hpp>

namespace hexfree::detail {

/// The text of the lowest rank that has one. Collective.
std::string first_text(const Communicator& comm, const std::string& text);

/// The places in a mesh that have one kind of flaw. It keeps the description of the place with the lowest key, so the
/// message does not depend on how the cells are spread over the ranks.
class Finding {
 public:
  using Key = std::array<GlobalIndex, 3>;

  /// Counts a place. `describe` returns a sentence without its full stop, and runs only if the key is the lowest yet.
  template <class Describe>
  void add(const Key& key, const Describe& describe) {
    if (count_++ > 0 && key_ <= key) return;
    key_ = key;
    text_ = describe();
  }

  /// The sentence about the first place of all ranks, with the count of `places`. Empty if there is none. Collective.
  std::string summary(const Communicator& comm, const char* places) const;

 private:
  GlobalIndex count_ = 0;
  Key key_{};
  std::string text_;
};

/// Turns what the checks of a mesh find into an Error or into notes. All ranks must pass the same texts.
class Findings {
 public:
  /// Each message starts with `prefix`.
  Findings(std::string prefix, bool allow_nonmatching)
      : prefix_(std::move(prefix)), allow_nonmatching_(allow_nonmatching) {}

  /// Keeps a note, unless `summary` is empty.
  void note(const std::string& summary, const char* effect, const char* remedy);
  /// The same if non-matching meshes are allowed. Otherwise throws Error, unless `summary` is empty.
  void refuse(const std::string& summary, const char* effect, const char* remedy);

  const std::vector<std::string>& notes() const { return notes_; }

 private:
  std::string prefix_;
  bool allow_nonmatching_;
  std::vector<std::string> notes_;
};

/// The same mesh with further notes, which must be the same on all ranks. Collective.
MeshPointer with_notes(const MeshPointer& mesh, const std::vector<std::string>& notes);

}  // namespace hexfree::detail
