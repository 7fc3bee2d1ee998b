#include "dialects/graph/Constants.h"

#include "dialects/graph/GraphOps.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "runtime/kernels/Nibbles.h"
#include "llvm/Support/Alignment.h"

namespace mlir::precast::graph {

/// A deferred computation is a tree that repeats any shared part, so one with
/// more steps than this is evaluated and kept.
static constexpr int64_t kMaxDeferredSteps = 48;

/// A few bytes of a model can describe terabytes. No packing or widening of
/// real weights grows them by this factor.
static constexpr int64_t kMaxFoldedBytes = int64_t(2) << 30, kMaxGrowth = 64;

ConstantData ConstantData::borrow(ArrayRef<char> bytes) {
  ConstantData data;
  data.bytes = bytes;
  return data;
}

ConstantData ConstantData::allocate(size_t size) {
  ConstantData data;
  data.owned.reset(new char[size]);
  data.bytes = {data.owned.get(), size};
  return data;
}

FailureOr<ConstantData> ConstantData::tryAllocate(size_t size,
                                                  std::optional<Location> loc) {
  ConstantData data;
  data.owned.reset(new (std::nothrow) char[size]);
  if (!data.owned)
    return emitOptionalError(
        loc, "there is not enough memory for a constant of ", size, " bytes");
  data.bytes = {data.owned.get(), size};
  return data;
}

bool isConstantAttr(Attribute attribute) {
  return isa<DenseIntOrFPElementsAttr, DenseResourceElementsAttr, DeferredAttr>(
      attribute);
}

static FailureOr<ConstantData> evaluateDense(DenseElementsAttr dense,
                                             std::optional<Location> loc) {
  bool isBool = dense.getElementType().isInteger(1);
  ArrayRef<char> raw = dense.getRawData();
  bool packs = isPacked(dense.getElementType());
  if (!isBool && !packs && !dense.isSplat())
    return ConstantData::borrow(raw);

  auto data = ConstantData::tryAllocate(getByteSize(dense.getType()), loc);
  if (failed(data))
    return failure();
  char *out = data->getMutableBytes();
  if (isBool)
    llvm::copy(dense.getValues<bool>(), out);
  else if (packs)
    for (int64_t index = 0; index < dense.size(); ++index)
      ::precast::kernels::appendNibble(out, index,
                                       raw[dense.isSplat() ? 0 : index]);
  else
    for (int64_t index = 0; index < dense.size(); ++index)
      out = llvm::copy(raw, out);
  return data;
}

static FailureOr<ConstantData>
evaluateResource(DenseResourceElementsAttr resource,
                 std::optional<Location> loc) {
  ArrayRef<char> raw = resource.getData();
  int64_t size = getByteSize(resource.getType());
  if (static_cast<int64_t>(raw.size()) != size)
    return emitOptionalError(loc, "expected a constant of ", size,
                             " bytes, found ", raw.size());
  // A tensor inside a protobuf can start at any byte.
  llvm::Align alignment(getElementBytes(resource.getElementType()));
  if (llvm::isAddrAligned(alignment, raw.data()))
    return ConstantData::borrow(raw);
  auto data = ConstantData::allocate(size);
  llvm::copy(raw, data.getMutableBytes());
  return data;
}

static FailureOr<ConstantData> evaluateDeferred(DeferredAttr deferred,
                                                std::optional<Location> loc) {
  if (deferred.getKernel() == "copy")
    return evaluate(deferred.getOperands()[0], loc);

  SmallVector<ConstantData, 3> operands;
  SmallVector<const void *> pointers;
  for (Attribute operand : deferred.getOperands()) {
    FailureOr<ConstantData> data = evaluate(operand, loc);
    if (failed(data))
      return failure();
    pointers.push_back(data->getBytes().data());
    operands.push_back(std::move(*data));
  }
  auto result = ConstantData::tryAllocate(
      getByteSize(cast<ShapedType>(deferred.getType())), loc);
  if (failed(result))
    return failure();
  pointers.push_back(result->getBytes().data());

  FunctionType signature = deferred.getSignature();
  auto emitAtLoc = [&] { return emitError(*loc); };
  if (failed(
          KernelInvocation(deferred.getSpec(), signature.getInputs(),
                           signature.getResults())
              .run(pointers, loc ? function_ref<InFlightDiagnostic()>(emitAtLoc)
                                 : nullptr)))
    return failure();
  return result;
}

/// Of the data that a constant is computed from.
static int64_t getSourceBytes(Attribute constant) {
  if (auto dense = dyn_cast<DenseElementsAttr>(constant))
    return dense.getRawData().size();
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(constant))
    return resource.getData().size();
  int64_t bytes = 0;
  for (Attribute operand : cast<DeferredAttr>(constant).getOperands())
    bytes += getSourceBytes(operand);
  return bytes;
}

FailureOr<ConstantData> evaluate(Attribute constant,
                                 std::optional<Location> loc) {
  int64_t bytes =
      getByteSize(cast<ShapedType>(cast<TypedAttr>(constant).getType()));
  if (bytes > kMaxFoldedBytes && bytes > kMaxGrowth * getSourceBytes(constant))
    return emitOptionalError(loc, "a folded constant of ", bytes,
                             " bytes passes the limit of ", kMaxFoldedBytes);
  if (auto dense = dyn_cast<DenseElementsAttr>(constant))
    return evaluateDense(dense, loc);
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(constant))
    return evaluateResource(resource, loc);
  return evaluateDeferred(cast<DeferredAttr>(constant), loc);
}

TypedAttr getConstantAttr(Value value) {
  auto constant = value.getDefiningOp<ConstantOp>();
  return constant ? constant.getValue() : nullptr;
}

TypedAttr getRealConstant(Value value) {
  Operation *op = value.getDefiningOp();
  if (!isa_and_nonnull<DequantizeOp, DequantizeBlocksOp>(op))
    return getConstantAttr(value);
  auto operands =
      llvm::map_to_vector(op->getOperands(), [](Value operand) -> Attribute {
        return getConstantAttr(operand);
      });
  if (llvm::is_contained(operands, Attribute()))
    return nullptr;
  return foldKernel(cast<KernelOp>(op).getKernel(), operands,
                    op->getOperandTypes(), getTensorType(value));
}

FailureOr<ConstantData> evaluate(Value value) {
  if (TypedAttr constant = getConstantAttr(value))
    return evaluate(constant, value.getLoc());
  return failure();
}

static Type findShortSource(Attribute constant) {
  auto deferred = dyn_cast_if_present<DeferredAttr>(constant);
  if (!deferred)
    return nullptr;
  StringRef kernel = deferred.getKernel();
  if (kernel == "cast") {
    Type from = getElementTypeOrSelf(deferred.getSignature().getInput(0));
    return isShortFloat(from) ? from : nullptr;
  }
  if (llvm::is_contained({"copy", "gather", "slice", "transpose"}, kernel))
    return findShortSource(deferred.getOperands()[0]);
  return nullptr;
}

Type findShortSource(Value value) {
  return getElementType(value).isF32() ? findShortSource(getConstantAttr(value))
                                       : nullptr;
}

TypedAttr copyToAttr(RankedTensorType storageType, ArrayRef<char> bytes) {
  // Dense elements would take a byte each.
  if (static_cast<int64_t>(bytes.size()) > kMaxEagerBytes ||
      isPacked(storageType.getElementType()))
    return DenseResourceElementsAttr::get(
        storageType, "constant",
        HeapAsmResourceBlob::allocateAndCopyWithAlign(bytes, alignof(int64_t),
                                                      /*dataIsMutable=*/false));
  if (storageType.getElementType().isInteger(1))
    return DenseElementsAttr::get(
        storageType, ArrayRef(SmallVector<bool>(bytes.begin(), bytes.end())));
  return DenseElementsAttr::getFromRawBuffer(storageType, bytes);
}

static int64_t countSteps(Attribute constant) {
  auto deferred = dyn_cast<DeferredAttr>(constant);
  if (!deferred)
    return 0;
  int64_t steps = 1;
  for (Attribute operand : deferred.getOperands())
    steps += countSteps(operand);
  return steps;
}

static bool isSmall(Type type) {
  return getByteSize(cast<ShapedType>(type)) <= kMaxEagerBytes;
}

TypedAttr foldKernel(const KernelSpec &spec, ArrayRef<Attribute> operands,
                     TypeRange operandTypes, RankedTensorType resultType) {
  mlir::Builder builder(resultType.getContext());
  auto deferred = DeferredAttr::get(
      builder.getContext(), builder.getStringAttr(spec.name),
      builder.getArrayAttr(operands), builder.getDenseI64ArrayAttr(spec.ints),
      builder.getDenseF32ArrayAttr(spec.floats),
      builder.getFunctionType(operandTypes, resultType));
  if (!(isSmall(resultType) && llvm::all_of(operandTypes, isSmall)) &&
      countSteps(deferred) <= kMaxDeferredSteps)
    return deferred;

  FailureOr<ConstantData> data = evaluate(deferred, std::nullopt);
  if (failed(data))
    return nullptr;
  return copyToAttr(getStorageType(resultType), data->getBytes());
}

Type DeferredAttr::getType() const {
  return getStorageType(cast<RankedTensorType>(getSignature().getResult(0)));
}

static KernelSpec makeSpec(StringAttr kernel, Attribute ints,
                           Attribute floats) {
  KernelSpec spec{kernel.getValue()};
  llvm::append_range(spec.ints, cast<DenseI64ArrayAttr>(ints).asArrayRef());
  llvm::append_range(spec.floats, cast<DenseF32ArrayAttr>(floats).asArrayRef());
  return spec;
}

KernelSpec DeferredAttr::getSpec() const {
  return makeSpec(getKernel(), getInts(), getFloats());
}

LogicalResult DeferredAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                   StringAttr kernel, ArrayAttr operands,
                                   Attribute ints, Attribute floats,
                                   FunctionType signature) {
  if (!isa<DenseI64ArrayAttr>(ints) || !isa<DenseF32ArrayAttr>(floats))
    return emitError() << "expected arrays of i64 and of f32";
  if (signature.getNumInputs() != operands.size() ||
      signature.getNumResults() != 1 ||
      !llvm::all_of(signature.getInputs(), isValidTensor) ||
      !isValidTensor(signature.getResult(0)))
    return emitError() << "expected a tensor type for each operand and for one "
                          "result, found "
                       << signature;
  for (auto [operand, type] : llvm::zip(operands, signature.getInputs()))
    if (!isConstantAttr(operand) ||
        cast<TypedAttr>(operand).getType() !=
            getStorageType(cast<RankedTensorType>(type)))
      return emitError() << "expected a constant operand for " << type;
  return KernelInvocation(makeSpec(kernel, ints, floats), signature.getInputs(),
                          signature.getResults())
      .check(emitError);
}

} // namespace mlir::precast::graph
