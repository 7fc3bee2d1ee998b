find_file(PRECAST_DAGRE dagre.min.js PATHS /usr/share/nodejs/dagre/dist NO_CMAKE_FIND_ROOT_PATH
  REQUIRED)

# precast_embed(NAME FILES...): the files' text as one string literal, in NAME.inc.
function(precast_embed name)
  set(literal)
  foreach(file IN LISTS ARGN)
    file(READ ${file} text)
    string(APPEND literal "R\"precast(${text}\n)precast\"\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(output ${PROJECT_BINARY_DIR}/generated/compiler/report/${name}.inc)
  file(WRITE ${output}.new "${literal}")
  file(COPY_FILE ${output}.new ${output} ONLY_IF_DIFFERENT)
endfunction()

precast_embed(Page page/page.html)
precast_embed(Style page/style.css)
precast_embed(Scripts ${PRECAST_DAGRE}
  page/elements.js page/folding.js page/graph.js page/charts.js page/main.js)

precast_library(PrecastReport
  Measurements.cpp
  Report.cpp
  Steps.cpp
  LINK PrecastInspect PrecastSupport)
