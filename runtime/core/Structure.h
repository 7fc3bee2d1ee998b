// Checks that a FlatBuffer can be read without leaving its bytes. The verifiers
// that flatc generates take six times the code of this one walk over a table of
// fields, and do not check the alignment of a vector's elements.

#ifndef PRECAST_RUNTIME_CORE_STRUCTURE_H
#define PRECAST_RUNTIME_CORE_STRUCTURE_H

#include "runtime/core/Span.h"

#include <cstdint>

namespace precast::runtime {

/// A table is described by an array of these, in the order of its schema, and
/// then an empty one.
struct Field {
  enum Kind : uint8_t {
    End,
    Scalar,
    String,
    Vector,
    Strings,
    Table,
    Tables,
    Union
  };

  template <typename T>
  static constexpr Field scalar() {
    return {Scalar, sizeof(T)};
  }
  static constexpr Field string() { return {String}; }
  /// Of scalars or structs, which are aligned to their size or to 8 bytes.
  template <typename T>
  static constexpr Field vector() {
    return {Vector, sizeof(T)};
  }
  static constexpr Field strings() { return {Strings}; }
  static constexpr Field table(const Field *fields) {
    return {Table, 0, false, fields};
  }
  static constexpr Field tables(const Field *fields) {
    return {Tables, 0, false, fields};
  }
  /// It follows the scalar that says which of `members`, from 1, it holds. The
  /// fields of an unknown one are not checked, and so must not be read.
  template <size_t Count>
  static constexpr Field oneOf(const Field (&members)[Count]) {
    return {Union, Count, false, members};
  }
  constexpr Field required() const { return {kind, size, true, fields}; }

  Kind kind = End;
  /// The bytes of a scalar or an element, or the members of a union.
  uint8_t size = 0;
  bool isRequired = false;
  const Field *fields = nullptr;
};

/// Whether `buffer`, which is aligned to 8 bytes, has the identifier and a root
/// table with these fields. Later fields, of a newer schema, are ignored.
bool hasStructure(Span<const uint8_t> buffer, const char *identifier,
                  const Field *root);

} // namespace precast::runtime

#endif // PRECAST_RUNTIME_CORE_STRUCTURE_H
