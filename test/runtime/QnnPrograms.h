// Programs with a qnn delegate, and their contexts.

#ifndef PRECAST_TEST_RUNTIME_QNNPROGRAMS_H
#define PRECAST_TEST_RUNTIME_QNNPROGRAMS_H

#include "runtime/backends/qnn/htp/ContextCompiler.h"
#include "runtime/backends/qnn/htp/Libraries.h"
#include "test/runtime/ProgramBuilder.h"
#include "test/runtime/QnnGraph.h"

namespace precast::test {

inline const QnnSoc kSm8550 = {"SM8550", 43, 73};

struct ContextSpec {
  std::string soc = "SM8650";
  runtime::qnn::BuiltContext built = {{1, 2, 3}, "v1.0.0.1"};
  uint32_t vtcmMb = 8;
  uint32_t finalizationLevel = 0;
};

Bytes writeContexts(const std::vector<ContextSpec> &specs);

/// z = a - b on float32 [4], for SM8650 and SM8550. The graph lists its inputs
/// against the order of the call.
QnnGraph describeDifference();

/// A model with that graph's inputs and outputs, and one op.
Bytes writeOnnx(const char *op);

/// Its alternative adds, so that a result shows which of the two ran.
ProgramFiles buildDifference(const Bytes &contexts, bool hasAlternative);

/// Its tests are skipped without Qualcomm's libraries.
class Htp : public testing::Test {
protected:
  void SetUp() override {
    if (!PRECAST_HAS_HTP)
      GTEST_SKIP() << "this build has no htp driver";
    if (!std::getenv("PRECAST_QNN_LIBS"))
      GTEST_SKIP() << "PRECAST_QNN_LIBS does not name Qualcomm's libraries";
    if (auto found = runtime::qnn::findLibraries(""); !found.ok())
      GTEST_SKIP() << found.status().message();
  }

  static runtime::Result<runtime::qnn::BuiltContext>
  build(const Bytes &model, const QnnSoc &soc = {}) {
    return runtime::qnn::buildContext(
        {model, soc.model, soc.architecture, soc.vtcmMb, 0, ""});
  }
};

} // namespace precast::test

#endif // PRECAST_TEST_RUNTIME_QNNPROGRAMS_H
