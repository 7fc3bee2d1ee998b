// An .npy or .npz, for the reader of whole arrays and for that of rows.

#include "runtime/extensions/numpy/Numpy.h"
#include "runtime/extensions/numpy/Matching.h"
#include "runtime/extensions/numpy/StoredArray.h"
#include "runtime/extensions/numpy/Values.h"
#include "test/fuzz/Fuzz.h"

namespace precast::fuzz {

using namespace runtime;
using namespace runtime::numpy;

void test(std::string_view input) {
  std::string path = writeScratchFile("arrays", input);
  Result<std::vector<Array>> whole = readArrays(path);
  Result<std::vector<StoredArray>> stored = StoredArray::open(path);
  for (size_t index = 0; stored.ok() && index < stored->size(); ++index) {
    const StoredArray &array = (*stored)[index];
    if (Span<const int64_t> shape = array.getShape();
        !shape.empty() && shape[0] > 0)
      std::ignore = array.readRows(shape[0] - 1, 1);
    Result<Array> again = array.readAll();
    if (!whole.ok() || !again.ok())
      continue;
    const Buffer &first = whole->at(index).storage, &second = again->storage;
    expect(first.size() == second.size() &&
               std::memcmp(first.data(), second.data(), first.size()) == 0,
           "both readers agree");
    for (ElementType type :
         {ElementType::I64, ElementType::U8, ElementType::F16})
      convertsExactly(again->tensor, type);
  }
}

} // namespace precast::fuzz
