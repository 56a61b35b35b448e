rotorgas_module(report COLD USES analysis run LINKS nlohmann_json::nlohmann_json)

# The HTML page, with its styles and scripts, goes into the program as one text.
file(GLOB page_parts CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT page_template.cpp
                   COMMAND ${CMAKE_COMMAND} -D OUTPUT=page_template.cpp
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/page/embed.cmake
                   DEPENDS ${page_parts} VERBATIM)
target_sources(rotorgas_report PRIVATE page_template.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp
                            PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
