#include "rotorgas/report/page.hpp"

#include "report/page_json.hpp"
#include "storage/derived_file.hpp"

namespace rotorgas {

/// page/page.html with its styles and scripts, which the build makes into a source file.
std::string_view page_template();

std::string page_html(const std::filesystem::path& source) {
  constexpr std::string_view slot = "{{data}}";
  const std::string data =
      is_ensemble(source) ? ensemble_page(source) : data_text(run_page(source));
  std::string page(page_template());
  return sealed(page.replace(page.find(slot), slot.size(), data));
}

WrittenPage write_page(const std::filesystem::path& source, const std::filesystem::path& file,
                       bool replace) {
  const std::filesystem::path named = source.has_filename() ? source : source.parent_path();
  const std::filesystem::path target =
      file.empty() ? std::filesystem::path(named).replace_extension(".html") : file;
  std::error_code unknown;
  if (std::filesystem::equivalent(named, target, unknown)) {
    throw InputError(target.string() + " is the run itself; give the page another name");
  }
  const std::string page = page_html(named);
  DerivedFile output(target, replace);
  output.write(page);
  output.finish();
  return {target, page.size()};
}

}  // namespace rotorgas
