// The tables of fields, and the walk over them, against FlatBuffers' own tools.

#include "runtime/platform/Mapping.h"
#include "runtime/schema/Fields.h"
#include "test/runtime/ProgramBuilder.h"

#include <flatbuffers/reflection.h>

namespace precast::test {
namespace {

using runtime::Field;

void expectSame(const reflection::Schema &schema,
                const reflection::Object &table, const Field *fields);

void expectSame(const reflection::Schema &schema, const reflection::Type &type,
                const Field &field) {
  if (type.base_type() == reflection::Union) {
    // The first value is NONE.
    const auto &members = *schema.enums()->Get(type.index())->values();
    ASSERT_EQ(field.kind, Field::Union);
    ASSERT_EQ(field.size, members.size() - 1);
    for (uint32_t index = 1; index < members.size(); ++index)
      expectSame(schema, *members[index]->union_type(),
                 field.fields[index - 1]);
    return;
  }
  bool isVector = type.base_type() == reflection::Vector;
  reflection::BaseType base = isVector ? type.element() : type.base_type();
  const reflection::Object *object =
      base == reflection::Obj ? schema.objects()->Get(type.index()) : nullptr;
  if (base == reflection::String) {
    EXPECT_EQ(field.kind, isVector ? Field::Strings : Field::String);
  } else if (object && !object->is_struct()) {
    ASSERT_EQ(field.kind, isVector ? Field::Tables : Field::Table);
    expectSame(schema, *object, field.fields);
  } else {
    EXPECT_EQ(field.kind, isVector ? Field::Vector : Field::Scalar);
    EXPECT_EQ(field.size,
              object ? object->bytesize() : flatbuffers::GetTypeSize(base));
  }
}

void expectSame(const reflection::Schema &schema,
                const reflection::Object &table, const Field *fields) {
  SCOPED_TRACE(table.name()->str());
  uint32_t count = 0;
  while (fields[count].kind != Field::End)
    ++count;
  ASSERT_EQ(count, table.fields()->size());
  for (const reflection::Field *declared : *table.fields()) {
    SCOPED_TRACE(declared->name()->str());
    EXPECT_EQ(fields[declared->id()].isRequired, declared->required());
    expectSame(schema, *declared->type(), fields[declared->id()]);
  }
}

TEST(Structure, FieldsAreThoseOfTheSchemas) {
  for (auto [path, root] :
       {std::pair(PRECAST_SCHEMAS "/program.bfbs", schema::fields::kProgram),
        std::pair(PRECAST_SCHEMAS "/cpu.bfbs", schema::fields::kCpuLibrary)}) {
    runtime::Mapping file = unwrap(runtime::Mapping::mapFile(path));
    const reflection::Schema &schema =
        *reflection::GetSchema(file.getBytes().data());
    expectSame(schema, *schema.root_table(), root);
  }
}

TEST(Structure, AcceptsNothingThatFlatBuffersRefuses) {
  ProgramBuilder b;
  b.addState(16);
  b.addSymbol("batch", 0, 1, 2);
  uint32_t x =
      b.addPort("x", {Storage::Input, {2, 4}, Type::U8, 0, 0, {0}, 0.5});
  b.check(0, "the batch is empty");
  b.call("pad", {{x}, {x}, {0, 1, 0, 0}, {1}});
  b.compute(Operator::Add, 1, 1, 2);
  b.branch(3, 0);
  const Bytes sound = b.finish().program;

  auto accepts = [](const Bytes &bytes) {
    return hasStructure(bytes, schema::ProgramIdentifier(),
                        schema::fields::kProgram);
  };
  ASSERT_TRUE(accepts(sound));
  size_t refused = 0;
  for (size_t place = 0; place < sound.size(); ++place)
    for (uint8_t bits :
         {0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80, 0xff}) {
      Bytes bytes = sound;
      bytes[place] ^= bits;
      flatbuffers::Verifier verifier(bytes.data(), bytes.size());
      if (schema::VerifyProgramBuffer(verifier))
        continue;
      ++refused;
      ASSERT_FALSE(accepts(bytes)) << place << " ^ " << int(bits);
    }
  EXPECT_GT(refused, sound.size());
}

TEST(Structure, GivesUpOnTablesSharedBeyondReason) {
  static constexpr Field kLeaf[] = {{}};
  static constexpr Field kInner[] = {Field::tables(kLeaf), {}};
  static constexpr Field kRoot[] = {Field::tables(kInner), {}};
  for (size_t copies : {2, 1000}) {
    flatbuffers::FlatBufferBuilder builder;
    flatbuffers::Offset<void> table = builder.EndTable(builder.StartTable());
    for (int level = 0; level < 2; ++level) {
      auto list = builder.CreateVector(std::vector(copies, table));
      flatbuffers::uoffset_t start = builder.StartTable();
      builder.AddOffset(flatbuffers::FieldIndexToOffset(0), list);
      table = builder.EndTable(start);
    }
    builder.Finish(table, "TEST");
    EXPECT_EQ(
        runtime::hasStructure({builder.GetBufferPointer(), builder.GetSize()},
                              "TEST", kRoot),
        copies == 2);
  }
}

} // namespace
} // namespace precast::test
