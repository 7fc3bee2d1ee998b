find_path(PRECAST_STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
find_library(PRECAST_STB_LIBRARY stb REQUIRED)

precast_library(PrecastSamples
  Bitmap.cpp
  Files.cpp
  Folder.cpp
  InputList.cpp
  Inputs.cpp
  Labels.cpp
  Orientation.cpp
  Pictures.cpp
  Raw.cpp
  Samples.cpp
  Stack.cpp
  LINK PrecastModule PrecastNumpy PrecastSupport ${PRECAST_STB_LIBRARY})
target_include_directories(PrecastSamples SYSTEM PRIVATE ${PRECAST_STB_INCLUDE_DIR})
