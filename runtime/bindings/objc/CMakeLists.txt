add_library(PrecastObjC STATIC Errors.m PrecastSession.m PrecastValue.m)
target_include_directories(PrecastObjC PUBLIC include)
target_link_libraries(PrecastObjC PUBLIC PrecastC)
# GNUstep on GCC's runtime has no ARC. Applications may still use it.
target_compile_options(PrecastObjC PRIVATE -Wall -fno-objc-arc)
set_target_properties(PrecastObjC PROPERTIES POSITION_INDEPENDENT_CODE ON)

if(APPLE)
  target_link_libraries(PrecastObjC PUBLIC "-framework Foundation")
  return()
endif()

find_path(PRECAST_GNUSTEP_INCLUDE_DIR Foundation/Foundation.h
  PATH_SUFFIXES GNUstep REQUIRED)
find_library(PRECAST_GNUSTEP_LIBRARY gnustep-base REQUIRED)
# The headers of the Objective-C runtime come with GCC.
execute_process(COMMAND gcc -print-file-name=include OUTPUT_VARIABLE gcc_include
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
target_include_directories(PrecastObjC SYSTEM PUBLIC ${PRECAST_GNUSTEP_INCLUDE_DIR})
target_compile_definitions(PrecastObjC PUBLIC GNUSTEP GNU_RUNTIME=1)
target_compile_options(PrecastObjC PUBLIC -idirafter${gcc_include}
  "$<$<COMPILE_LANGUAGE:OBJC,OBJCXX>:-fobjc-runtime=gcc;-fconstant-string-class=NSConstantString>")
target_link_libraries(PrecastObjC PUBLIC ${PRECAST_GNUSTEP_LIBRARY} objc)
