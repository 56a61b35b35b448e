rotorgas_module(report USES observe theory run LINKS nlohmann_json::nlohmann_json)
# Nothing here is hot, and text and JSON are slow to optimise.
target_compile_options(rotorgas_report PRIVATE -O1)

# The HTML page, with its styles and scripts, goes into the program as one text.
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
          DOC "Chart.js 3, from Debian's libjs-chart.js")
file(GLOB page_parts CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT page_template.cpp
                   COMMAND ${CMAKE_COMMAND} -D CHART_JS=${CHART_JS} -D OUTPUT=page_template.cpp
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/page/embed.cmake
                   DEPENDS ${page_parts} ${CHART_JS} VERBATIM)
target_sources(rotorgas_report PRIVATE page_template.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp
                            PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
