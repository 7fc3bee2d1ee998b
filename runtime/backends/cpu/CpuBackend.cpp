#include "runtime/backends/cpu/CpuBackend.h"

#include "runtime/backends/cpu/KernelAbi.h"
#include "runtime/core/SchemaViews.h"
#include "runtime/core/Sizes.h"
#include "runtime/platform/CpuFeatures.h"
#include "runtime/platform/Mapping.h"
#include "runtime/schema/cpu_generated.h"

#include <algorithm>
#include <atomic>
#include <new>

namespace precast::runtime::cpu {
namespace {

using schema::cpu::Image;

struct Instance {
  const Image *image;
  Mapping code;
};

/// One call, as its workers share it.
struct Dispatch {
  KernelFunction function;
  const DelegateCall &call;
  std::atomic<int32_t> error;
};

// Generated code lacks the type signature that this sanitizer would read from
// the bytes before a function.
#if defined(__clang__)
__attribute__((no_sanitize("function")))
#endif
void runItems(void *context, int64_t begin, int64_t end, uint32_t worker) {
  Dispatch &dispatch = *static_cast<Dispatch *>(context);
  const DelegateCall &call = dispatch.call;
  if (int32_t error =
          dispatch.function(call.buffers.data(), call.scalars.data(), begin,
                            end, call.scratch + worker * call.scratchStride))
    dispatch.error.store(error, std::memory_order_relaxed);
}

bool isWellFormed(Span<const uint8_t> blob) {
  flatbuffers::Verifier verifier(blob.data(), blob.size());
  if (!schema::cpu::VerifyImageBuffer(verifier))
    return false;
  const Image &image = *schema::cpu::GetImage(blob.data());
  if (image.kernels()->size() != 0 &&
      !isAligned(image.kernels()->Data(), alignof(schema::cpu::Kernel)))
    return false;
  for (const schema::cpu::Kernel *kernel : *image.kernels())
    if (kernel->offset() >= image.code()->size() ||
        kernel->items() > uint64_t(INT64_MAX))
      return false;
  return true;
}

Status checkFeatures(const Image &image) {
  Status status;
  for (const flatbuffers::String *feature : *image.features()) {
    if (hasCpuFeature(toView(feature)))
      continue;
    if (status.ok())
      status = Status(StatusCode::Unsupported,
                      "the program was compiled for {}, and this CPU lacks {}",
                      image.target()->c_str(), feature->c_str());
    else
      status.append(", {}", feature->c_str());
  }
  return status;
}

class CpuBackend final : public Backend {
public:
  const char *getName() const override { return "cpu"; }

  Status checkAvailable(Span<const uint8_t> blob) const override {
    if (!isWellFormed(blob))
      return Status(StatusCode::InvalidFile,
                    "the program's cpu code is malformed");
    const Image &image = *schema::cpu::GetImage(blob.data());
    if (image.abi_version() != kKernelAbiVersion)
      return Status(StatusCode::Unsupported,
                    "the program's cpu code has ABI version {}, but this "
                    "runtime has version {}",
                    image.abi_version(), kKernelAbiVersion);
    if (toView(image.architecture()) != getCpuArchitecture())
      return Status(StatusCode::Unsupported,
                    "the program was compiled for {}, but this CPU is {}",
                    image.architecture()->c_str(), getCpuArchitecture());
    return checkFeatures(image);
  }

  DelegateNeeds getNeeds(Span<const uint8_t> blob) const override {
    const auto &kernels = *schema::cpu::GetImage(blob.data())->kernels();
    DelegateNeeds needs = {sizeof(Instance), 0, kernels.size()};
    for (const schema::cpu::Kernel *kernel : kernels)
      needs.scratchBytes =
          std::max(needs.scratchBytes, kernel->scratch_bytes());
    return needs;
  }

  Status init(Span<const uint8_t> blob, void *instance) const override {
    const Image *image = schema::cpu::GetImage(blob.data());
    Result<Mapping> code = Mapping::mapCode(toSpan(image->code()));
    if (!code.ok())
      return code.status();
    new (instance) Instance{image, std::move(*code)};
    return {};
  }

  Status execute(void *instance, const DelegateCall &call) const override {
    const auto &[image, code] = *static_cast<Instance *>(instance);
    const schema::cpu::Kernel &kernel = *image->kernels()->Get(call.entry);
    auto *entry =
        const_cast<uint8_t *>(code.getBytes().data() + kernel.offset());
    Dispatch dispatch = {reinterpret_cast<KernelFunction>(entry), call, {0}};
    auto items = static_cast<int64_t>(kernel.items());
    if (items == 0)
      return {};
    if (call.executor)
      call.executor->run(items, runItems, &dispatch);
    else
      runItems(&dispatch, 0, items, 0);
    if (int32_t error = dispatch.error.load(std::memory_order_relaxed))
      return Status(StatusCode::RunFailed,
                    "a generated kernel failed with code {}", error);
    return {};
  }

  void destroy(void *instance) const override {
    static_cast<Instance *>(instance)->~Instance();
  }
};

} // namespace

const Backend &getBackend() {
  static constexpr CpuBackend backend;
  return backend;
}

} // namespace precast::runtime::cpu
