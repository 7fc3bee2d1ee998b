// usage: precast-aten-tests PROGRAM, where y = x * x + [1, 2, 3] over [2, 3].
// GoogleTest is left out, as libtorch's headers may come with another copy.

#include "runtime/bindings/aten/Bridge.h"
#include "runtime/extensions/Module.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/zeros.h>
#include <cstdio>

using namespace precast::runtime;

static int failures = 0;

static void expect(bool holds, int line, const char *text) {
  if (holds)
    return;
  std::fprintf(stderr, "line %d: %s\n", line, text);
  ++failures;
}

#define EXPECT(...) expect((__VA_ARGS__), __LINE__, #__VA_ARGS__)

static bool says(const Status &status, const char *text) {
  return std::strstr(status.message(), text) != nullptr;
}

static void testTypes() {
  using E = ElementType;
  const std::pair<E, at::ScalarType> pairs[] = {
      {E::F32, at::kFloat},  {E::F16, at::kHalf},  {E::BF16, at::kBFloat16},
      {E::F64, at::kDouble}, {E::Bool, at::kBool}, {E::I8, at::kChar},
      {E::U8, at::kByte},    {E::I16, at::kShort}, {E::I32, at::kInt},
      {E::I64, at::kLong}};
  for (auto [ours, theirs] : pairs)
    EXPECT(*aten::toScalarType(ours) == theirs &&
           *aten::toElementType(theirs) == ours);
  for (E type : {E::U16, E::U32, E::U64})
    if (Result<at::ScalarType> theirs = aten::toScalarType(type); theirs.ok())
      EXPECT(c10::elementSize(*theirs) * 8 == getInfo(type).bits);
  EXPECT(says(aten::toScalarType(E::I4).status(), "int4"));
  EXPECT(says(aten::toElementType(at::kComplexFloat).status(), "ComplexFloat"));
}

static void testLayouts() {
  at::Tensor x = at::zeros({2, 3});
  EXPECT(aten::alias(x[1])->data == x.data_ptr<float>() + 3);
  EXPECT(says(aten::alias(x.t()).status(), "row-major"));
  EXPECT(says(aten::alias(x[0].expand({2, 3})).status(), "row-major"));
  EXPECT(says(
      aten::alias(
          at::zeros({1, 3, 2, 2}).contiguous(at::MemoryFormat::ChannelsLast))
          .status(),
      "row-major"));
  EXPECT(aten::alias(x.as_strided({2, 1, 3}, {3, 77, 1})).ok());
  EXPECT(says(aten::alias(at::Tensor()).status(), "strided"));
  EXPECT(says(aten::alias(x.to_sparse()).status(), "strided"));
  EXPECT(says(aten::alias(at::zeros(std::vector<int64_t>(9, 1))).status(),
              "rank"));
  EXPECT(
      aten::checkMatch(x[0][0], {ElementType::F32, 1, {1}, {}, nullptr}).ok());
  EXPECT(aten::checkMatch(at::zeros({1}), Tensor()).ok());
  EXPECT(says(aten::checkMatch(at::zeros({1, 1}), Tensor()), "shape [1, 1]"));
  EXPECT(says(aten::checkMatch(x, {ElementType::I32, 2, {2, 3}, {}, nullptr}),
              "not int32"));
}

static void testRebinding() {
  float data[] = {1, 2, 3};
  Tensor ours{ElementType::F32, 1, {3}, {}, data};
  EXPECT(aten::alias(ours)->data_ptr() == data);
  at::Tensor matrix = at::zeros({2, 3}), row = matrix[1], handle = row;
  EXPECT(aten::rebind(row, ours).ok() && handle.data_ptr() == data);
  EXPECT(row.sum().item<float>() == 6 && matrix.sum().item<float>() == 0);
  EXPECT(says(aten::rebind(matrix, ours), "shape [2, 3]"));
  EXPECT(aten::rebind(ours, matrix[0]).ok() && ours.data == matrix.data_ptr());
}

static void testRun(const char *path) {
  Result<Module> module = Module::fromFile(path);
  at::Tensor x = at::arange(6, at::kFloat).reshape({2, 3});
  auto outputs = module->run("forward", {*aten::alias(x)});
  at::Tensor y = *aten::alias((*outputs)[0].tensor);
  EXPECT(y.equal(x.mul(x).add(at::arange(1, 4, at::kFloat))));
}

int main(int argc, char **argv) {
  if (argc != 2)
    return 2;
  testTypes();
  testLayouts();
  testRebinding();
  testRun(argv[1]);
  return failures == 0 ? 0 : 1;
}
