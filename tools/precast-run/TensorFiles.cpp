#include "tools/precast-run/TensorFiles.h"

#include "runtime/bindings/c/DLPack.h"
#include "runtime/bindings/c/HeapPlatform.h"
#include "runtime/bindings/c/TvmFormat.h"
#include "runtime/extensions/Spelling.h"
#include "runtime/extensions/numpy/Numpy.h"
#include "runtime/extensions/numpy/ReplaceFile.h"
#include "runtime/platform/Mapping.h"

#include <filesystem>
#include <set>

namespace precast::run {

using namespace runtime;
using numpy::Array;

static Status toStatus(precast_status status, const precast_error &error) {
  return status == PRECAST_OK
             ? Status()
             : Status(static_cast<StatusCode>(status), "{}",
                      static_cast<const char *>(error.message));
}

static Result<Array> toArray(const char *name, const DLTensor &tensor) {
  if (tensor.dtype.bits != 1) {
    Result<Tensor> own = c::fromDLPack(tensor);
    return own.ok() ? Array::copy(name, *own) : own.status();
  }
  Result<Array> array =
      Array::allocate(name, ElementType::Bool,
                      {tensor.shape, static_cast<size_t>(tensor.ndim)});
  const auto *bits = static_cast<const uint8_t *>(tensor.data);
  for (size_t index = 0; array.ok() && index < array->storage.size(); ++index)
    array->storage.data()[index] = (bits[index / 8] >> (index % 8)) & 1;
  return array;
}

static Result<Arrays> readTvm(Span<const uint8_t> bytes, bool isParams) {
  precast_platform heap = c::getHeapPlatform();
  precast_params *params = nullptr;
  DLTensor *lone = nullptr;
  size_t consumed = 0;
  precast_error error;
  PRECAST_RETURN_IF_ERROR(
      toStatus(isParams ? precast_params_load(&heap, bytes.data(), bytes.size(),
                                              &params, &consumed, &error)
                        : precast_tensor_load(&heap, bytes.data(), bytes.size(),
                                              &lone, &consumed, &error),
               error));
  std::unique_ptr<precast_params, void (*)(precast_params *)> paramsOwner(
      params, precast_params_release);
  std::unique_ptr<DLTensor, void (*)(DLTensor *)> loneOwner(
      lone, precast_tensor_release);
  if (consumed != bytes.size())
    return Status(StatusCode::InvalidFile, "{} bytes follow the last tensor",
                  bytes.size() - consumed);

  Arrays arrays;
  std::set<std::string_view> names;
  for (size_t index = 0; index < (lone ? 1 : precast_params_count(params));
       ++index) {
    const char *name = lone ? "" : precast_params_name(params, index);
    if (!names.insert(name).second)
      return Status(StatusCode::InvalidFile, "two tensors are named \"{}\"",
                    name);
    Result<Array> array =
        toArray(name, lone ? *lone : *precast_params_tensor(params, index));
    if (!array.ok())
      return array.status();
    arrays.push_back(std::move(*array));
  }
  return arrays;
}

Result<Arrays> readTensorFile(const std::string &path) {
  Result<Mapping> file = Mapping::mapFile(path.c_str());
  uint64_t magic = 0;
  if (file.ok() && file->getBytes().size() >= sizeof(magic))
    std::memcpy(&magic, file->getBytes().data(), sizeof(magic));
  if (magic != c::kTvmParamsMagic && magic != c::kTvmTensorMagic)
    return numpy::readArrays(path);
  Result<Arrays> arrays =
      readTvm(file->getBytes(), magic == c::kTvmParamsMagic);
  if (!arrays.ok())
    return arrays.status().withContext("{}", path.c_str());
  return arrays;
}

static Result<Buffer> encodeTvm(const Arrays &arrays, bool isParams) {
  std::vector<Tensor> tensors(arrays.size());
  std::vector<DLTensor> views(arrays.size());
  std::vector<const DLTensor *> pointers(arrays.size());
  std::vector<const char *> names(arrays.size());
  for (size_t index = 0; index < arrays.size(); ++index) {
    tensors[index] = arrays[index].tensor;
    views[index] = c::toDLPack(tensors[index]);
    pointers[index] = &views[index];
    names[index] = arrays[index].name.c_str();
  }
  size_t size = 0;
  precast_error error;
  auto save = [&](void *buffer) {
    return toStatus(
        isParams
            ? precast_params_save(names.size(), names.data(), pointers.data(),
                                  buffer, size, &size, &error)
            : precast_tensor_save(pointers[0], buffer, size, &size, &error),
        error);
  };
  PRECAST_RETURN_IF_ERROR(save(nullptr));
  Result<Buffer> bytes = Buffer::allocate(size);
  if (bytes.ok())
    PRECAST_RETURN_IF_ERROR(save(bytes->data()));
  return bytes;
}

Status writeTensorFile(const std::string &path, const Arrays &arrays) {
  std::string extension = std::filesystem::path(path).extension();
  std::transform(extension.begin(), extension.end(), extension.begin(),
                 toLower);
  if ((extension == ".tensor" || extension == ".npy") && arrays.size() != 1)
    return Status(
        StatusCode::InvalidArgument,
        "{}: a {} file holds one output, but there are {}; use .npz or .params",
        path.c_str(), extension.c_str(), arrays.size());
  if (extension == ".npy")
    return numpy::writeNpy(path, arrays.front().tensor);
  if (extension != ".params" && extension != ".tensor")
    return numpy::writeNpz(path, arrays);
  Result<Buffer> bytes = encodeTvm(arrays, extension == ".params");
  if (!bytes.ok())
    return bytes.status().withContext("{}", path.c_str());
  return numpy::replaceFile(path, [&](const char *temporary) {
    return numpy::writePieces(
        temporary,
        {{reinterpret_cast<const char *>(bytes->data()), bytes->size()}});
  });
}

} // namespace precast::run
