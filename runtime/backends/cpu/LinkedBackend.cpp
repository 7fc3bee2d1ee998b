#include "runtime/backends/cpu/LinkedBackend.h"

#include "runtime/backends/cpu/KernelAbi.h"
#include "runtime/core/SchemaViews.h"
#include "runtime/core/Sizes.h"
#include "runtime/platform/CpuFeatures.h"
#include "runtime/schema/Fields.h"

#include <atomic>
#include <new>

namespace precast::runtime::cpu {
namespace {

using schema::cpu::Image;

/// The low bit of a Cortex-M's code addresses says that they are Thumb.
#if defined(__thumb__)
constexpr uintptr_t kCodeAddressBits = 1;
#else
constexpr uintptr_t kCodeAddressBits = 0;
#endif

/// One call, as its workers share it.
struct Dispatch {
  KernelFunction function;
  const DelegateCall &call;
  std::atomic<int32_t> error;
};

[[gnu::noinline]] void *getScratch(const DelegateCall &call, uint32_t worker) {
  return worker == 0 ? call.buffers[call.buffers.size() - 1]
                     : call.scratch + (worker - 1) * call.scratchStride;
}

// Generated code lacks the type signature that this sanitizer would read from
// the bytes before a function.
#if defined(__clang__)
__attribute__((no_sanitize("function")))
#endif
void runItems(void *context, int64_t begin, int64_t end, uint32_t worker) {
  Dispatch &dispatch = *static_cast<Dispatch *>(context);
  const DelegateCall &call = dispatch.call;
  void *scratch = getScratch(call, worker);
  if (int32_t error = dispatch.function(
          call.buffers.data(), call.scalars.data(), begin, end, scratch))
    dispatch.error.store(error, std::memory_order_relaxed);
}

const Tables<Image> &getImages(Span<const uint8_t> blob) {
  return *schema::cpu::GetLibrary(blob.data())->images();
}

bool isWellFormed(Span<const uint8_t> blob) {
  if (!hasStructure(blob, schema::cpu::LibraryIdentifier(),
                    schema::fields::kCpuLibrary))
    return false;
  const Tables<Image> &images = getImages(blob);
  for (const Image *image : images) {
    const auto &kernels = *image->kernels();
    if (kernels.size() != images[0]->kernels()->size())
      return false;
    for (const schema::cpu::Kernel *kernel : kernels)
      if (kernel->offset() >= image->code()->size() ||
          kernel->items() > uint64_t(INT64_MAX))
        return false;
  }
  return images.size() != 0;
}

/// The best image that this CPU can run. If there is none, `error` says what
/// the CPU lacks for the least demanding one.
const Image *findImage(Span<const uint8_t> blob, Status &error) {
  const Tables<Image> &images = getImages(blob);
  error = Status(StatusCode::Unsupported,
                 "the program was compiled for {}, but this CPU is {}",
                 images[0]->architecture()->c_str(), getCpuArchitecture());
  for (const Image *image : images) {
    if (toView(image->architecture()) != getCpuArchitecture())
      continue;
    error = {};
    for (const flatbuffers::String *feature : *image->features()) {
      if (hasCpuFeature(toView(feature)))
        continue;
      if (error.ok())
        error = Status(StatusCode::Unsupported,
                       "the program was compiled for {}, and this CPU lacks {}",
                       image->target()->c_str(), feature->c_str());
      else
        error.append(", {}", feature->c_str());
    }
    if (error.ok())
      return image;
  }
  return nullptr;
}

} // namespace

Status LinkedBackend::checkWellFormed(Span<const uint8_t> blob) {
  if (!isWellFormed(blob))
    return Status(StatusCode::InvalidFile,
                  "the program's cpu code is malformed");
  uint32_t version = schema::cpu::GetLibrary(blob.data())->abi_version();
  if (version != kKernelAbiVersion)
    return Status(StatusCode::Unsupported,
                  "the program's cpu code has ABI version {}, but this "
                  "runtime has version {}",
                  version, kKernelAbiVersion);
  return {};
}

Status LinkedBackend::checkAvailable(Span<const uint8_t> blob) const {
  Status status = checkWellFormed(blob);
  if (status.ok())
    findImage(blob, status);
  return status;
}

DelegateNeeds LinkedBackend::getNeeds(Span<const uint8_t> blob) const {
  DelegateNeeds needs = {sizeof(Instance)};
  for (const Image *image : getImages(blob)) {
    const auto &kernels = *image->kernels();
    needs.entryCount = kernels.size();
    for (const schema::cpu::Kernel *kernel : kernels)
      needs.scratchBytes =
          std::max(needs.scratchBytes, kernel->scratch_bytes());
  }
  return needs;
}

LinkedBackend::Instance LinkedBackend::choose(Span<const uint8_t> blob) {
  Status unused;
  const Image *image = findImage(blob, unused);
  return {image, toSpan(image->code())};
}

Status LinkedBackend::init(const DelegateSource &source, void *instance) const {
  if (!source.isExecutable)
    return Status(StatusCode::Unsupported,
                  "this application maps no code; compile with --emit object");
  new (instance) Instance(choose(source.blob));
  return {};
}

Status LinkedBackend::execute(void *instance, const DelegateCall &call) const {
  const auto &[image, code] = *static_cast<Instance *>(instance);
  const schema::cpu::Kernel &kernel =
      *static_cast<const Image *>(image)->kernels()->Get(call.entry);
  auto items = static_cast<int64_t>(kernel.items());
  if (call.outputs.empty())
    return {};
  auto *entry =
      const_cast<uint8_t *>(code.data() + kernel.offset() + kCodeAddressBits);
  Dispatch dispatch = {reinterpret_cast<KernelFunction>(entry), call, {0}};
  if (call.executor) {
    if (kernel.scratch_bytes() >= sizeof(uint32_t))
      for (uint32_t worker = call.executor->getWorkerCount(); worker-- > 0;)
        *static_cast<uint32_t *>(getScratch(call, worker)) = 0;
    call.executor->run(items, runItems, &dispatch);
  } else {
    runItems(&dispatch, 0, items, 0);
  }
  if (int32_t error = dispatch.error.load(std::memory_order_relaxed))
    return Status(StatusCode::RunFailed,
                  "a generated kernel failed with code {}", error);
  return {};
}

const Backend &getLinkedBackend() {
  static constexpr LinkedBackend backend;
  return backend;
}

} // namespace precast::runtime::cpu
