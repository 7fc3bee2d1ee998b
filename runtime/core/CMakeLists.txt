precast_add_runtime_library(PrecastRuntimeCore
  Hash.cpp
  Interpreter.cpp
  Machine.cpp
  Method.cpp
  Operators.cpp
  Program.cpp
  Result.cpp
  SchemaViews.cpp
  Session.cpp
  Sizes.cpp
  Structure.cpp
  Verifier.cpp)
target_link_libraries(PrecastRuntimeCore PUBLIC PrecastSchema)

# GCC would add a trap for each absent field that the verifier has ruled out.
target_compile_options(PrecastRuntimeCore PRIVATE
  $<$<CXX_COMPILER_ID:GNU>:-fno-isolate-erroneous-paths-dereference>)
