#include "runtime/core/SchemaViews.h"

namespace precast::runtime {

Tensor describeTensor(const schema::Tensor &tensor) {
  Tensor result;
  result.type = static_cast<ElementType>(tensor.type());
  for (const schema::Extent *extent : *tensor.extents())
    result.extents[result.rank++] = extent->bound();
  if (const schema::Quantization *encoding = tensor.quantization())
    result.quantization = {toSpan(encoding->scales()),
                           toSpan(encoding->zero_points()), encoding->axis()};
  return result;
}

} // namespace precast::runtime
