// TVM's files, which are little-endian and have no padding.
//
// A tensor: u64 magic, u64 reserved, i32 device type, i32 device, i32 rank,
// DLDataType, an i64 for each extent, i64 byte count, the data.
//
// A .params file: u64 magic, u64 reserved, u64 count, each name as a u64 length
// and its bytes, u64 count again, the tensors.

#ifndef PRECAST_RUNTIME_BINDINGS_C_TVMFORMAT_H
#define PRECAST_RUNTIME_BINDINGS_C_TVMFORMAT_H

#include <cstdint>

namespace precast::runtime::c {

constexpr uint64_t kTvmTensorMagic = 0xDD5E40F096B4A13F;
constexpr uint64_t kTvmParamsMagic = 0xF7E58D4F05049CB7;

} // namespace precast::runtime::c

#endif // PRECAST_RUNTIME_BINDINGS_C_TVMFORMAT_H
