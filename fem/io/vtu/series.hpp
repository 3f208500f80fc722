#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include <hexfree/fem/io/vtu.hpp>

namespace hexfree {

/// Options of a VtuSeries.
struct VtuSeriesOptions {
  /// Goes on with the series at that path, if there is one. The first write keeps its steps at earlier times, and
  /// drops the others, so a run may restart from any checkpoint. Without it, the first write starts the list anew.
  bool resume = false;
};

/// VTU files at rising times, and a .pvd file that lists them for ParaView. The list is replaced in one step, and only
/// after a step's files are complete. So it is valid whenever the run is killed. The mesh may change between steps.
/// All functions but the accessors are collective, and throw their errors on all ranks.
class VtuSeries {
 public:
  /// `path` is `<stem>.pvd`, and step 7 goes to `<stem>_00007.vtu` beside it, as write_vtu writes that. It changes no
  /// file yet. Throws Error if the files cannot be written, or if a list to resume is not one that it has written.
  VtuSeries(const Context& context, const std::string& path, const VtuSeriesOptions& options = {});

  /// Writes a step, with the arguments of write_vtu. Returns the step's file to open.
  /// Throws Error unless the time is finite, the same on all ranks, and later than that of this run's last step.
  template <class SpaceOrMesh>
  std::string write(double time, const SpaceOrMesh& cells, std::initializer_list<OutputField> fields,
                    const std::vector<VtuField>& cell_fields = {}) {
    return add(time, [&](const std::string& file) { return write_vtu(file, cells, fields, cell_fields); });
  }
  /// The same for a std::vector of OutputField, or for values on the host.
  template <class SpaceOrMesh, class Field = VtuField>
  std::string write(double time, const SpaceOrMesh& cells, const std::vector<Field>& fields,
                    const std::vector<VtuField>& cell_fields = {}) {
    return add(time, [&](const std::string& file) { return write_vtu(file, cells, fields, cell_fields); });
  }

  /// The times of the listed steps.
  const std::vector<double>& times() const { return times_; }

 private:
  std::string add(double time, const std::function<std::string(const std::string&)>& write_step);
  void replace_list(const std::vector<std::string>& lines) const;

  Context context_;
  std::string path_;
  std::vector<double> times_;
  std::vector<std::string> lines_;  // Of the list, one for each step.
  bool has_written_ = false;
};

}  // namespace hexfree
