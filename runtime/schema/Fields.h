// The fields of program.fbs and cpu.fbs, for runtime/core/Structure.h. A test
// compares them with the schemas.

#ifndef PRECAST_RUNTIME_SCHEMA_FIELDS_H
#define PRECAST_RUNTIME_SCHEMA_FIELDS_H

#include "runtime/core/Structure.h"
#include "runtime/schema/cpu_generated.h"
#include "runtime/schema/program_generated.h"

namespace precast::schema::fields {

using runtime::Field;

constexpr Field k8 = Field::scalar<uint8_t>();
constexpr Field k32 = Field::scalar<uint32_t>();
constexpr Field k64 = Field::scalar<uint64_t>();
constexpr Field kText = Field::string().required();
constexpr Field kWords = Field::vector<uint32_t>();
constexpr Field kBytes = Field::vector<uint8_t>().required();

// clang-format off
inline constexpr Field kQuantization[] = {kWords.required(), kWords.required(), k32, {}};
inline constexpr Field kTensor[] = {
    k8, Field::vector<Extent>().required(), Field::table(kQuantization), k8, k64, k32, k32, k32, {}};
inline constexpr Field kPort[] = {kText, k8, k32, k64, Field::string(), {}};
inline constexpr Field kSymbol[] = {kText, k32, k64, k64, Field::vector<int64_t>(), {}};

inline constexpr Field kCall[] = {
    k32, k32, kWords, kWords, kWords, kWords, Field::vector<int64_t>(), kWords, {}};
inline constexpr Field kCompute[] = {k8, k32, k32, k32, k64, {}};
inline constexpr Field kCheck[] = {k32, kText, {}};
inline constexpr Field kBranch[] = {k32, k32, {}};
inline constexpr Field kOperations[] = {
    Field::table(kCall), Field::table(kCompute), Field::table(kCheck), Field::table(kBranch)};
inline constexpr Field kInstruction[] = {
    k8, Field::oneOf(kOperations).required(), Field::string(), {}};

inline constexpr Field kPartition[] = {kText, k32, {}};
inline constexpr Field kFallback[] = {kText, kText, kText, kText, {}};
inline constexpr Field kEqualization[] = {Field::strings().required(), kWords.required(), {}};
inline constexpr Field kMethod[] = {
    kText, Field::tables(kPort).required(), Field::tables(kPort).required(),
    Field::tables(kTensor).required(), k32, Field::tables(kSymbol),
    Field::tables(kInstruction).required(), k64, Field::tables(kPartition),
    Field::tables(kFallback), Field::tables(kEqualization), k64, k64, {}};

inline constexpr Field kState[] = {kText, k64, {}};
inline constexpr Field kDelegate[] = {kText, kBytes, k64, k64, k8, {}};
inline constexpr Field kProgram[] = {
    k32, Field::tables(kMethod).required(), Field::tables(kState), Field::tables(kDelegate),
    Field::strings(), k64, k64, k8, {}};
/// All that every version of a program shares.
inline constexpr Field kVersion[] = {k32, {}};

inline constexpr Field kCpuImage[] = {
    kText, kText, Field::strings().required(), kBytes, Field::vector<cpu::Kernel>().required(), {}};
inline constexpr Field kCpuLibrary[] = {k32, Field::tables(kCpuImage).required(), {}};
// clang-format on

} // namespace precast::schema::fields

#endif // PRECAST_RUNTIME_SCHEMA_FIELDS_H
