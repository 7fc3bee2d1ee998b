// Prints the number of a picture's ImageNet class.

#include "resnet18.h"
#include "runtime/extensions/Module.h"

#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>

#include <algorithm>
#include <cstdio>

using namespace precast::runtime;

static constexpr int kSide = 224, kChannels = 3;

static int fail(const char *message) {
  std::fprintf(stderr, "error: %s\n", message);
  return 1;
}

/// Its central square, as RGB bytes. Empty if it cannot be read.
static std::vector<uint8_t> readPicture(const char *path) {
  int width = 0, height = 0;
  uint8_t *pixels = stbi_load(path, &width, &height, nullptr, kChannels);
  if (!pixels)
    return {};
  int side = std::min(width, height);
  size_t corner = size_t(height - side) / 2 * width + (width - side) / 2;
  std::vector<uint8_t> frame(size_t(kSide) * kSide * kChannels);
  stbir_resize_uint8(pixels + corner * kChannels, side, side, width * kChannels,
                     frame.data(), kSide, kSide, 0, kChannels);
  stbi_image_free(pixels);
  return frame;
}

int main(int argc, char **argv) {
  if (argc != 2)
    return fail("usage: classify PICTURE");
  std::vector<uint8_t> frame = readPicture(argv[1]);
  if (frame.empty())
    return fail(stbi_failure_reason());

  Result<Module> module =
      Module::fromMemory({resnet18_program, RESNET18_PROGRAM_BYTES},
                         {resnet18_weights, RESNET18_WEIGHTS_BYTES});
  if (!module.ok())
    return fail(module.status().message());
  Tensor input{
      ElementType::U8, 4, {1, kSide, kSide, kChannels}, {}, frame.data()};
  Result<std::vector<Value>> outputs = module->run("forward", {input});
  if (!outputs.ok())
    return fail(outputs.status().message());

  const Tensor &logits = outputs->front().tensor;
  const auto *first = static_cast<const float *>(logits.data);
  std::printf("%td\n",
              std::max_element(first, first + logits.extents[1]) - first);
}
