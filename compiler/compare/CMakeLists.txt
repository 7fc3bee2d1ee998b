precast_library(PrecastErrors
  ErrorSums.cpp
  OutputErrors.cpp
  Parts.cpp
  Reals.cpp
  LINK PrecastGraphDialect)
