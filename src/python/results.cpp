// Stored runs and ensembles: their arrays, summaries, exports and pages.

#include "rotorgas/ensemble/results.hpp"

#include <memory>
#include <utility>

#include "analysis/summary.hpp"
#include "ensemble/replica.hpp"
#include "python/binding.hpp"
#include "rotorgas/ensemble/ensemble.hpp"
#include "rotorgas/ensemble/replicas.hpp"
#include "rotorgas/export/export.hpp"
#include "rotorgas/report/page.hpp"
#include "rotorgas/run/run.hpp"

namespace rotorgas::python {
namespace {

using Bound = std::optional<double>;

/// A run's file, which Python's threads read in turn. HDF5 is never entered with the GIL, which
/// h5py may be waiting for while it holds that library's lock.
class OpenRun {
 public:
  explicit OpenRun(const Path& file) : run_(std::make_unique<StoredRun>(file)) {}
  explicit OpenRun(StoredRun run) : run_(std::make_unique<StoredRun>(std::move(run))) {}
  ~OpenRun() {
    const GilReleased released;
    run_.reset();
  }

  template <class Reader>
  auto with(const Reader& reader) {
    const GilReleased released;
    const std::scoped_lock lock(mutex_);
    return reader(*run_);
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<StoredRun> run_;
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

/// The replicas of an ensemble's folder, which Python's threads ask for in turn.
class OpenReplicas {
 public:
  explicit OpenReplicas(const Path& folder) : replicas_(std::make_unique<StoredReplicas>(folder)) {}
  ~OpenReplicas() {
    const GilReleased released;
    replicas_.reset();
  }

  /// Empty if it is packed.
  py::bytes file(const std::string& point, std::size_t number) {
    return with([&] { return replicas_->file(point, number).value_or("").string(); });
  }
  std::unique_ptr<OpenRun> open(const std::string& point, std::size_t number) {
    return with([&] { return std::make_unique<OpenRun>(replicas_->open(point, number)); });
  }
  bool copy(Job& job, const std::string& point, std::size_t number, const Path& file, bool force) {
    const RunOptions options{.if_exists = force ? IfExists::replace : IfExists::refuse,
                             .stop = [&] { return job.stopping(); },
                             .warn = [&](const std::string& warning) { job.warn(warning); }};
    return computed(0, [&] {
      const std::scoped_lock lock(mutex_);
      return replicas_->copy(point, number, file, options);
    });
  }

 private:
  template <class Reader>
  std::invoke_result_t<Reader> with(const Reader& reader) {
    const GilReleased released;
    const std::scoped_lock lock(mutex_);
    return reader();
  }

  std::mutex mutex_;
  std::unique_ptr<StoredReplicas> replicas_;
};

struct OpenEnsemble {
  EnsembleSummary points;
};

/// By the id of each point, its arrays and their descriptions by path.
py::dict point_arrays(const Path& ensemble) {
  std::vector<PointResults> all = computed(0, [&] {
    std::vector<PointResults> read;
    for_each_point(ensemble, [&](PointResults point) { read.push_back(std::move(point)); });
    return read;
  });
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
        const GilReleased released;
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
        return OpenEnsemble{computed(0, [&] { return summarize_ensemble(path, {from, until}); })};
      }))
      .def_static(
          "of_files",
          [](const std::vector<Path>& paths, Bound from, Bound until) {
            return OpenEnsemble{computed(0, [&] { return summarize_files(paths, {from, until}); })};
          })
      .def("json", [](const OpenEnsemble& open) { return ensemble_json(open.points); })
      .def("csv", [](const OpenEnsemble& open) { return ensemble_csv(open.points); })
      .def("text", [](const OpenEnsemble& open) { return ensemble_text(open.points); })
      .def("absent_runs", [](const OpenEnsemble& open) { return absent_runs_text(open.points); })
      .def("config_text",
           [](const OpenEnsemble& open, std::size_t point) {
             return resolved_text(open.points.at(point).config);
           })
      .def("replica_numbers", [](const OpenEnsemble& open, std::size_t point) {
        return std::pair(open.points.at(point).id, averaged_numbers(open.points.at(point)));
      });

  py::class_<OpenReplicas>(module, "StoredReplicas")
      .def(py::init([](const Path& folder) {
        return computed(0, [&] { return std::make_unique<OpenReplicas>(folder); });
      }))
      .def("file", &OpenReplicas::file)
      .def("open", &OpenReplicas::open)
      .def("copy", &OpenReplicas::copy);

  module.def("point_arrays", point_arrays);
  module.def("curves", [](const Path& source, Bound from, Bound until) {
    return computed(0, [&] { return curves_json(source, {from, until}); });
  });
  module.def("is_ensemble", is_ensemble, WithoutGil());
  module.def("averages_file",
             [](const Path& folder) { return py::bytes(averages_file(folder).string()); });
  module.def("copy_run", copy_run, WithoutGil());
  module.def("page_html",
             [](const Path& source) { return computed(0, [&] { return page_html(source); }); });
  module.def("write_page", [](const Path& source, const Path& file, bool force) {
    computed(0, [&] { return write_page(source, file, force); });
  });
}

}  // namespace rotorgas::python
