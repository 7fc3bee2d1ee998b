#include "dialects/graph/GraphOps.h"
#include "mlir/IR/DialectImplementation.h"

namespace mlir::precast::graph {

static FailureOr<Extent> parseSum(AsmParser &parser, int depth);

static FailureOr<Extent> parseFactor(AsmParser &parser, int depth) {
  constexpr int kMaxDepth = 64;
  SMLoc loc = parser.getCurrentLocation();
  int64_t least = 0, greatest = 0;
  if (OptionalParseResult number = parser.parseOptionalInteger(least);
      number.has_value())
    return succeeded(*number) ? Extent(least) : FailureOr<Extent>();
  if (std::string name; succeeded(parser.parseOptionalString(&name))) {
    if (parser.parseKeyword("from") || parser.parseInteger(least) ||
        parser.parseKeyword("to") || parser.parseInteger(greatest))
      return failure();
    if (name.empty() || least > greatest)
      return parser.emitError(loc, "expected a name and ascending bounds");
    return Extent::getSymbol(name, least, greatest);
  }
  StringRef function;
  if (depth > kMaxDepth ||
      parser.parseOptionalKeyword(&function, {"floor_div", "max", "min"}))
    return parser.emitError(loc, "expected an extent");
  FailureOr<Extent> lhs =
      parser.parseLParen() ? FailureOr<Extent>() : parseSum(parser, depth + 1);
  if (failed(lhs) || parser.parseComma())
    return failure();
  FailureOr<Extent> rhs = parseSum(parser, depth + 1);
  if (failed(rhs) || parser.parseRParen())
    return failure();
  if (function != "floor_div")
    return function == "min" ? min(*lhs, *rhs) : max(*lhs, *rhs);
  if (rhs->getMax() < 1)
    return parser.emitError(loc, "expected a positive divisor");
  return floorDiv(*lhs, *rhs);
}

static FailureOr<Extent> parseSum(AsmParser &parser, int depth) {
  Extent total;
  do {
    Extent product = 1;
    do {
      FailureOr<Extent> factor = parseFactor(parser, depth);
      if (failed(factor))
        return failure();
      product = product * *factor;
    } while (succeeded(parser.parseOptionalStar()));
    total = total + product;
  } while (succeeded(parser.parseOptionalPlus()));
  return total;
}

Attribute ExtentsAttr::parse(AsmParser &parser, Type) {
  Extents extents;
  if (parser.parseCommaSeparatedList(
          AsmParser::Delimiter::LessGreater, [&]() -> ParseResult {
            FailureOr<Extent> extent = parseSum(parser, 0);
            extents.push_back(extent.value_or(0));
            return failure(failed(extent));
          }))
    return nullptr;
  return get(parser.getContext(), extents);
}

void ExtentsAttr::print(AsmPrinter &printer) const {
  printer << '<';
  llvm::interleaveComma(getValues(), printer, [&](const Extent &extent) {
    printer << extent.str(/*isExact=*/true);
  });
  printer << '>';
}

LogicalResult SizesOp::verify() {
  RankedTensorType type = getType();
  if (!holdsSizes(type) ||
      type.getNumElements() != int64_t(getElements().getValues().size()))
    return emitOpError() << "cannot give "
                         << formatShape(getElements().getValues()) << " as "
                         << type;
  return success();
}

LogicalResult BindOp::verify() {
  if (getSymbols().getValues().size() != 1 ||
      getSymbol().getSymbolName().empty())
    return emitOpError("expected one symbol");
  if (!getElementType(getValue()).isInteger(64) ||
      getExtents(getValue()).getProduct() != 1)
    return emitOpError() << "expected one i64, found " << getValue().getType();
  return success();
}

bool holdsSizes(RankedTensorType type) {
  constexpr int64_t kMaxElements = 64;
  Type element = type.getElementType();
  return !type.getEncoding() && type.getNumElements() <= kMaxElements &&
         (element.isSignlessInteger(64) || element.isSignlessInteger(32) ||
          element.isInteger(1));
}

SmallVector<Extent, 2> getUsedSymbols(Operation *op) {
  SmallVector<Extent, 2> symbols;
  auto add = [&](Attribute attribute) {
    if (auto extents = dyn_cast_if_present<ExtentsAttr>(attribute))
      for (const Extent &extent : extents.getValues())
        symbols.append(extent.getSymbols());
  };
  for (Type type : op->getResultTypes())
    if (auto tensor = dyn_cast<RankedTensorType>(type))
      add(tensor.getEncoding());
  if (auto sizes = dyn_cast<SizesOp>(op))
    add(sizes.getElements());
  if (auto requirement = dyn_cast<RequireOp>(op))
    add(requirement.getExtents());
  if (auto dispatch = dyn_cast<DispatchOp>(op))
    add(dispatch.getScalarsAttr());
  return symbols;
}

bool hasVaryingTypes(Operation *op) {
  return llvm::any_of(llvm::concat<Value>(op->getOperands(), op->getResults()),
                      [](Value value) { return varies(value); });
}

} // namespace mlir::precast::graph
