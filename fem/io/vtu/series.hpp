#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include <hexfree/fem/io/vtu.hpp>

namespace hexfree {

/// @addtogroup files
/// @{

/// Options of a VtuSeries.
struct VtuSeriesOptions {
  /// If true, continues the series at the path, if there is one. The first write keeps the steps at earlier times and
  /// drops the others, so a program may restart from any checkpoint. If false, the first write starts a new list.
  bool resume = false;
};

/// A time series: VTU files at increasing times, and a .pvd file that lists them for ParaView. The list is replaced
/// atomically, and only after a step's files are complete, so it stays valid if the program is killed. The mesh may
/// change between steps. All functions but times() are collective, and throw their errors on all ranks.
class VtuSeries {
 public:
  /// Prepares a series, and changes no file yet. `path` is `<stem>.pvd`, and step 7 goes to `<stem>_00007.vtu` beside
  /// it, through write_vtu(). Collective. Throws Error if the files cannot be written, or if the list to resume was not
  /// written by a VtuSeries.
  VtuSeries(const Context& context, const std::string& path, const VtuSeriesOptions& options = {});

  /// Writes the step at `time`. The other arguments are those of write_vtu(). Returns the step's file to open.
  /// Collective. Throws Error unless the time is finite, the same on all ranks, and later than the last one that this
  /// object wrote.
  template <class SpaceOrMesh>
  std::string write(double time, const SpaceOrMesh& cells, std::initializer_list<OutputField> fields,
                    const std::vector<VtuField>& cell_fields = {}) {
    return add(time, [&](const std::string& file) { return write_vtu(file, cells, fields, cell_fields); });
  }
  /// Writes the step at `time` from a std::vector of OutputField, or of VtuField for values on the host. Collective.
  /// The result and the errors are those of the overload for a list in braces.
  template <class SpaceOrMesh, class Field = VtuField>
  std::string write(double time, const SpaceOrMesh& cells, const std::vector<Field>& fields,
                    const std::vector<VtuField>& cell_fields = {}) {
    return add(time, [&](const std::string& file) { return write_vtu(file, cells, fields, cell_fields); });
  }

  /// The times of the steps in the .pvd file.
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

/// @}

}  // namespace hexfree
