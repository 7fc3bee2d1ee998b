// The tables of a verified program, as the runtime's own types.

#ifndef PRECAST_RUNTIME_CORE_SCHEMAVIEWS_H
#define PRECAST_RUNTIME_CORE_SCHEMAVIEWS_H

#include "runtime/core/Result.h"
#include "runtime/core/Tensor.h"
#include "runtime/schema/program_generated.h"

namespace precast::runtime {

static_assert(FLATBUFFERS_LITTLEENDIAN,
              "vectors and tensors are used in place, as the files store them");
static_assert(static_cast<size_t>(schema::ElementType::MAX) + 1 ==
              kElementTypeCount);

template <typename T>
using Tables = flatbuffers::Vector<flatbuffers::Offset<T>>;

/// An absent vector is an empty one.
template <typename T>
uint32_t getSize(const flatbuffers::Vector<T> *vector) {
  return vector ? vector->size() : 0;
}

template <typename T>
Span<const T> toSpan(const flatbuffers::Vector<T> *vector) {
  if (getSize(vector) == 0)
    return {};
  return {vector->data(), vector->size()};
}

inline std::string_view toView(const flatbuffers::String *text) {
  return {text->c_str(), text->size()};
}

/// At its bounds, and with no data.
Tensor describeTensor(const schema::Tensor &tensor);

/// The index of the table called `name`. The error says that there is no such
/// `what`, and lists those that there are.
template <typename T>
Result<size_t> findByName(const Tables<T> &tables, std::string_view name,
                          const char *what) {
  for (uint32_t index = 0; index < tables.size(); ++index)
    if (toView(tables[index]->name()) == name)
      return size_t(index);
  Status error(StatusCode::NotFound, "there is no {} \"{}\"; the {}s are:{}",
               what, name, what, tables.size() == 0 ? " none" : "");
  for (uint32_t index = 0; index < tables.size(); ++index)
    error.append("{} \"{}\"", index == 0 ? "" : ",",
                 tables[index]->name()->c_str());
  return error;
}

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_SCHEMAVIEWS_H
