// CMake needs a source file on which to hang the precompiled header.
