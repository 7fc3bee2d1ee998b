#ifndef PRECAST_TEST_RUNTIME_SUPPORT_H
#define PRECAST_TEST_RUNTIME_SUPPORT_H

#include "runtime/core/Result.h"

#include <filesystem>
#include <fstream>
#include <gtest/gtest.h>
#include <vector>

namespace precast::test {

using Bytes = std::vector<uint8_t>;

inline testing::AssertionResult succeeds(const runtime::Status &status) {
  if (status.ok())
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << status.message();
}

inline testing::AssertionResult failsWith(const runtime::Status &status,
                                          const std::string &text) {
  if (std::string(status.message()).find(text) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << (status.ok() ? "it succeeded" : status.message());
}

/// Ends the tests on an error, for the steps that only set one up.
template <typename T>
T unwrap(runtime::Result<T> result) {
  if (!result.ok()) {
    ADD_FAILURE() << result.status().message();
    std::abort();
  }
  return std::move(*result);
}

class TemporaryFolder {
public:
  TemporaryFolder() : root(testing::TempDir() + "precast-XXXXXX") {
    EXPECT_NE(mkdtemp(root.data()), nullptr);
  }
  ~TemporaryFolder() { std::filesystem::remove_all(root); }

  std::string getPath(const std::string &name) const {
    return root + "/" + name;
  }

  std::string write(const std::string &name, const Bytes &bytes) const {
    std::ofstream(getPath(name)) << std::string(bytes.begin(), bytes.end());
    return getPath(name);
  }

  Bytes read(const std::string &name) const {
    std::ifstream file(getPath(name));
    return {std::istreambuf_iterator<char>(file), {}};
  }

  int64_t countFiles() const {
    return std::distance(std::filesystem::directory_iterator(root), {});
  }

private:
  std::string root;
};

} // namespace precast::test

#endif // PRECAST_TEST_RUNTIME_SUPPORT_H
