find_package(Eigen3 REQUIRED NO_MODULE)

set(numerics
  numerics/Histogram.cpp
  numerics/Interval.cpp
  numerics/Moments.cpp
  numerics/OuterProducts.cpp
  numerics/Rounding.cpp)
# Calibration spends its time in these, and they need nothing of MLIR.
set_source_files_properties(${numerics} PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O2> SKIP_PRECOMPILE_HEADERS ON)

precast_passes(Quantize)
precast_library(PrecastQuantize
  ApplyRecipe.cpp
  Calibrate.cpp
  ChooseRanges.cpp
  Eligibility.cpp
  EncodingPlan.cpp
  Equalization.cpp
  EqualizeVariants.cpp
  Judge.cpp
  Layer.cpp
  NarrowWeights.cpp
  NodeNames.cpp
  Quantize.cpp
  QuantizedLayers.cpp
  RaisePrecision.cpp
  Ranges.cpp
  Recipe.cpp
  RecipeArrays.cpp
  RecipeFile.cpp
  SampleRunner.cpp
  Scores.cpp
  SharedWeights.cpp
  StateEncodings.cpp
  Students.cpp
  Taps.cpp
  Widths.cpp
  ${numerics}
  LINK Eigen3::Eigen PrecastErrors PrecastExecute PrecastExport PrecastSamples)

# Eigen splits its sums by the core's cache sizes, which differ within a hybrid CPU.
set_property(SOURCE numerics/Moments.cpp numerics/Rounding.cpp
  APPEND PROPERTY COMPILE_DEFINITIONS EIGEN_NO_CPUID)
