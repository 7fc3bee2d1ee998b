# Runs at install time. Copies the libraries that `executable` loads to `bundle`,
# and the licences of all that the tools contain to `notices`.

# Every Linux has the C and C++ libraries, and a second copy would clash with it.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${executable}
  RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")

set(contents)
foreach(library IN LISTS libraries)
  # Under the name that it is loaded by, since a wheel cannot hold links.
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} real)
  file(INSTALL ${real} DESTINATION ${bundle} RENAME ${name})
  list(APPEND contents ${real})
endforeach()

find_program(dpkg dpkg-query)
if(NOT dpkg)
  message(WARNING "Add the licences of the libraries in ${bundle} before you pass them on")
  return()
endif()
# These are compiled in.
set(packages libcli11-dev libdlpack-dev libeigen3-dev libflatbuffers-dev liblld-22-dev
  libprotozero-dev node-dagre-layout node-graphlibrary node-lodash)
foreach(file IN LISTS contents)
  # dpkg may know the file by its path from before /lib became a link.
  string(REGEX REPLACE "^/usr" "*" pattern ${file})
  execute_process(COMMAND ${dpkg} --search ${pattern} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" owner "${owner}")
  list(APPEND packages ${owner})
endforeach()
foreach(package IN LISTS packages)
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(REAL_PATH /usr/share/doc/${package}/copyright real)
    file(INSTALL ${real} DESTINATION ${notices} RENAME ${package}.txt)
  endif()
endforeach()
