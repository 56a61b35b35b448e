# Joins page.html with the files that it names as {{FILE}}, and writes the whole as a C++ source.
#   cmake -D OUTPUT=page_template.cpp -P embed.cmake
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page)
file(GLOB parts ${CMAKE_CURRENT_LIST_DIR}/*.css ${CMAKE_CURRENT_LIST_DIR}/*.js)
foreach(part ${parts})
  cmake_path(GET part FILENAME name)
  file(READ ${part} text)
  string(REPLACE "{{${name}}}" "${text}" page "${page}")
endforeach()
file(WRITE ${OUTPUT} "#include <string_view>
namespace rotorgas {
std::string_view page_template() { return R\"rotorgas_page(${page})rotorgas_page\"; }
}
")
