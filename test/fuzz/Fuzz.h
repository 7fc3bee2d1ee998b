// What the fuzzers share. docs/security.md says how to run them.

#ifndef PRECAST_TEST_FUZZ_FUZZ_H
#define PRECAST_TEST_FUZZ_FUZZ_H

#include <cstdint>
#include <string>

namespace precast::fuzz {

/// Each fuzzer defines this.
void test(std::string_view input);

/// A path in a folder that lasts as long as the process.
std::string getScratchPath(const char *name);
/// Writes the file at such a path, and gives that.
std::string writeScratchFile(const char *name, std::string_view contents);

/// Removes from `input` the next of the parts that kSeparator divides it into.
std::string_view takePart(std::string_view &input);
inline constexpr std::string_view kSeparator = "\n--next-file--\n";

/// The path of a file in test/compatibility/v1.
std::string getFrozenPath(const char *name);

/// Aborts unless `condition` holds.
void expect(bool condition, const char *what);

} // namespace precast::fuzz

#endif // PRECAST_TEST_FUZZ_FUZZ_H
