#include <hexfree/fem/mesh/detail/checks/findings.hpp>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <hexfree/comm/detail/records.hpp>
#include <hexfree/core/error.hpp>

namespace hexfree::detail {

std::string first_text(const Communicator& comm, const std::string& text) {
  const bool first = comm.min(text.empty() ? comm.size() : comm.rank()) == comm.rank();
  const std::vector<char> letters =
      gather_lists(comm, first ? std::vector<char>(text.begin(), text.end()) : std::vector<char>());
  return {letters.begin(), letters.end()};
}

std::string Finding::summary(const Communicator& comm, const char* places) const {
  const GlobalIndex total = comm.sum(count_);
  if (total == 0) return "";
  bool first = count_ > 0;
  for (const Key& key : gather_lists(comm, std::vector<Key>(count_ > 0 ? 1 : 0, key_))) first = first && key_ <= key;
  return first_text(comm, first ? text_ : "") +
         (total > 1 ? join(" (the first of ", total, " such ", places, ").") : ".");
}

void Findings::note(const std::string& summary, const char* effect, const char* remedy) {
  if (!summary.empty()) notes_.push_back(join(prefix_, summary, " ", effect, " ", remedy));
}

void Findings::refuse(const std::string& summary, const char* effect, const char* remedy) {
  if (!summary.empty() && !allow_nonmatching_)
    throw Error("Mesh", prefix_, summary, " ", remedy, " The option allow_nonmatching (--allow-nonmatching in ",
                "hexfree-solve) takes the mesh as it is. ", effect);
  note(summary, effect, remedy);
}

MeshPointer with_notes(const MeshPointer& mesh, const std::vector<std::string>& notes) {
  if (notes.empty()) return mesh;
  MeshNames names = *mesh->names;
  names.notes.insert(names.notes.end(), notes.begin(), notes.end());
  std::shared_ptr<MeshData> result;
  mesh->comm.fail_together("Mesh", [&] { result = std::make_shared<MeshData>(*mesh); });
  result->names = std::make_shared<const MeshNames>(std::move(names));
  return result;
}

}  // namespace hexfree::detail
