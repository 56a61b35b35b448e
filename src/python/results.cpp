// Stored runs and ensembles: their arrays, summaries, exports and pages.

#include "rotorgas/ensemble/results.hpp"

#include <memory>
#include <utility>

#include "python/binding.hpp"
#include "rotorgas/analysis/summary.hpp"
#include "rotorgas/ensemble/ensemble.hpp"
#include "rotorgas/export/export.hpp"
#include "rotorgas/report/page.hpp"
#include "rotorgas/run/run.hpp"

namespace rotorgas::python {
namespace {

using Bound = std::optional<double>;

/// A run's file, which Python's threads read in turn.
class OpenRun {
 public:
  explicit OpenRun(const Path& file) : run_(file) {}

  template <class Reader>
  auto with(const Reader& reader) {
    const py::gil_scoped_release released;
    const std::scoped_lock lock(mutex_);
    return reader(run_);
  }

 private:
  std::mutex mutex_;
  StoredRun run_;
};

/// A const member of StoredRun as one of OpenRun.
template <class Result, class... Arguments>
auto forwarded(Result (StoredRun::*member)(Arguments...) const) {
  return [member](OpenRun& open, Arguments... arguments) {
    return open.with([&](const StoredRun& run) { return (run.*member)(arguments...); });
  };
}

py::object read_array(OpenRun& open, const std::string& path, std::optional<std::size_t> row) {
  return to_python(open.with(
      [&](const StoredRun& run) { return row ? run.read_rows(path, *row, 1) : run.read(path); }));
}

std::string run_summary(OpenRun& open, bool json, Bound from, Bound until) {
  return open.with([&](const StoredRun& run) {
    const Summary summary = summarize(run, {from, until});
    return json ? summary_json(summary) : summary_text(summary);
  });
}

/// Returns its warnings.
std::vector<std::string> export_to(OpenRun& open, const Path& file, const std::string& frames,
                                   bool unwrap, bool force) {
  return open.with([&](const StoredRun& run) {
    return export_run(run, file, {frames, unwrap, force}).warnings;
  });
}

struct OpenEnsemble {
  EnsembleSummary points;
};

/// By the id of each point, its arrays and their descriptions by path.
py::dict point_arrays(const Path& ensemble) {
  std::vector<PointResults> all;
  {
    const py::gil_scoped_release released;
    for_each_point(ensemble, [&](PointResults point) { all.push_back(std::move(point)); });
  }
  py::dict points;
  for (PointResults& point : all) {
    py::dict arrays;
    for (auto& [path, array] : point.arrays.arrays) {
      const std::string description = array.description;
      arrays[py::str(path)] = py::make_tuple(to_python(std::move(array)), description);
    }
    points[py::str(point.id)] = arrays;
  }
  return points;
}

}  // namespace

void bind_results(py::module_& module) {
  py::class_<OpenRun>(module, "StoredRun")
      .def(py::init([](const Path& file) {
        const py::gil_scoped_release released;
        return std::make_unique<OpenRun>(file);
      }))
      .def("finished", forwarded(&StoredRun::finished))
      .def("config_text", forwarded(&StoredRun::config_text))
      .def("time", forwarded(&StoredRun::time))
      .def("state_hash", forwarded(&StoredRun::state_hash))
      .def("species", forwarded(&StoredRun::species_names))
      .def("frame_count", forwarded(&StoredRun::frame_count))
      .def("paths", forwarded(&StoredRun::paths))
      .def("contains", forwarded(&StoredRun::contains))
      .def("description", forwarded(&StoredRun::description))
      .def("read", read_array)
      .def("summary", run_summary)
      .def("export", export_to);

  py::class_<OpenEnsemble>(module, "StoredEnsemble")
      .def(py::init([](const Path& path, Bound from, Bound until) {
        const py::gil_scoped_release released;
        return OpenEnsemble{summarize_ensemble(path, {from, until})};
      }))
      .def_static(
          "of_files",
          [](const std::vector<Path>& paths, Bound from, Bound until) {
            return OpenEnsemble{summarize_files(paths, {from, until})};
          },
          WithoutGil())
      .def("json", [](const OpenEnsemble& open) { return ensemble_json(open.points); })
      .def("csv", [](const OpenEnsemble& open) { return ensemble_csv(open.points); })
      .def("text", [](const OpenEnsemble& open) { return ensemble_text(open.points); })
      .def("absent_runs", [](const OpenEnsemble& open) { return absent_runs_text(open.points); })
      .def("config_text",
           [](const OpenEnsemble& open, std::size_t point) {
             return resolved_text(open.points.at(point).config);
           })
      .def("replica_files", [](const OpenEnsemble& open, const Path& folder, std::size_t point) {
        return averaged_files(folder, open.points.at(point));
      });

  module.def("point_arrays", point_arrays);
  module.def(
      "curves",
      [](const Path& source, Bound from, Bound until) {
        return curves_json(source, {from, until});
      },
      WithoutGil());
  module.def("is_ensemble", is_ensemble, WithoutGil());
  module.def("averages_file", averages_file);
  module.def("copy_run", copy_run, WithoutGil());
  module.def("page_html", page_html, WithoutGil());
  module.def(
      "write_page",
      [](const Path& source, const Path& file, bool force) { write_page(source, file, force); },
      WithoutGil());
}

}  // namespace rotorgas::python
