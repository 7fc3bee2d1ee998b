// What the compiler asks of a backend. The stages know backends only through
// this, so a new one registers itself and edits none of them.

#ifndef PRECAST_COMPILER_BACKENDS_BACKEND_H
#define PRECAST_COMPILER_BACKENDS_BACKEND_H

#include "compiler/backends/EncodingRules.h"
#include "dialects/graph/GraphOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace precast::runtime {
class Backend;
} // namespace precast::runtime

namespace mlir::precast {

/// Where the ops go that no backend takes.
constexpr StringLiteral kPortable = "portable";

/// In a report, this stands for a backend where an op was not quantized.
constexpr StringLiteral kQuantizer = "quantizer";

/// Whether an op that is offered to a backend has the types it will run with.
enum class Types { Final, ToBeQuantized };

/// Estimates for a typical device, which decide whether some ops are worth the
/// journey to a backend. The defaults are those of a phone's CPU.
struct Speeds {
  /// In 8 bits, and in floats.
  double integerMultipliesPerSecond = 100e9, floatMultipliesPerSecond = 25e9;
  /// Read and written by ops that multiply little.
  double bytesPerSecond = 8e9;
  /// For each call of a partition, and each byte that enters or leaves it.
  double secondsPerCall = 0, secondsPerTransferredByte = 0;
};

/// A backend, set up for one target.
class Backend {
public:
  virtual ~Backend() = default;

  /// Rewrites within `graph` that let this backend take more ops. They run
  /// before any op is placed, and must keep the model's meaning.
  virtual void addRewrites(RewritePatternSet &patterns) const {}

  /// Nothing if the backend can run `op`, and else a reason for the user. It is
  /// asked before quantization, and again with the final types.
  virtual std::optional<std::string> whyUnsupported(Operation *op,
                                                    Types types) const = 0;

  /// Asked for each op placed here, while its types are still float. `bits` is
  /// the width that its activations are to have.
  virtual EncodingRules getEncodingRules(Operation *op, unsigned bits) const {
    return {};
  }

  virtual Speeds getSpeeds() const { return {}; }

  /// Whether it is the CPU that runs the program. Any other backend is a
  /// delegate, which must be worth its calls and may be absent from a device.
  virtual bool isHost() const { return false; }

  /// Adds module passes that replace this backend's `graph.partition`s by
  /// `graph.dispatch`es of `program.delegate`s. They may leave behind ops
  /// that are views, which cost nothing.
  virtual void buildLoweringPipeline(OpPassManager &passes) const = 0;
};

struct BackendKind {
  StringRef name;
  /// Reports an unknown target or option at the location and returns null.
  std::unique_ptr<Backend> (*create)(graph::BackendAttr choice, Location loc);
  /// Adds the dialects that lowering may create.
  void (*addDialects)(DialectRegistry &registry);
  /// For a backend that is not bundled with the runtime. Without it, reports
  /// leave out the memory that its delegates need.
  const runtime::Backend *runtimeHalf = nullptr;
};

/// Not thread-safe: call it before compiling anything.
void registerBackend(const BackendKind &kind);

/// In the order of their names.
SmallVector<BackendKind> getRegisteredBackends();

/// Adds the dialects of every registered backend.
void addBackendDialects(DialectRegistry &registry);

struct NamedBackend {
  StringAttr name;
  std::unique_ptr<Backend> backend;
};

/// Creates the backends that a module lists in `graph.backends`, best first.
FailureOr<std::vector<NamedBackend>> createBackends(ModuleOp module);

SmallVector<graph::BackendAttr> getBackendChoices(ModuleOp module);
void setBackends(ModuleOp module, ArrayRef<graph::BackendAttr> backends);

/// The backend on which `op` has been placed, or null.
StringAttr getPlacement(Operation *op);

/// The backend to which the user has pinned `op`, which may be `kPortable`, or
/// null.
StringAttr getPin(Operation *op);

/// The partitions of one backend, in order.
SmallVector<graph::PartitionOp> getPartitions(ModuleOp module,
                                              StringRef backend);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_BACKENDS_BACKEND_H
