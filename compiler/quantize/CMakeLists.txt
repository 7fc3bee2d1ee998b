precast_passes(Quantize)
precast_library(PrecastQuantize
  ApplyEncodings.cpp
  Calibrate.cpp
  CalibrationData.cpp
  EncodingPlan.cpp
  Encodings.cpp
  Pipeline.cpp
  LINK PrecastExecute PrecastNumpy)
