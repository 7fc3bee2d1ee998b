// First fit over runs of pages, for machines with no heap.

#include "precast/tensor.h"
#include "runtime/bindings/c/Boundary.h"

#include <memory>
#include <new>

using namespace precast::runtime;
using namespace precast::runtime::c;

namespace {

enum class Page : uint8_t { Free, First, Continued };

/// At the start of the buffer, before a table of the pages' states.
struct Pages {
  Page *getStates() { return reinterpret_cast<Page *>(this + 1); }

  uint8_t *start;
  size_t pageSize;
  size_t count;
};

void *allocatePages(void *context, size_t size) {
  Pages &pages = *static_cast<Pages *>(context);
  Page *states = pages.getStates();
  size_t wanted = size == 0 ? 1 : (size - 1) / pages.pageSize + 1;
  for (size_t index = 0, run = 0; index < pages.count; ++index) {
    run = states[index] == Page::Free ? run + 1 : 0;
    if (run < wanted)
      continue;
    size_t first = index + 1 - run;
    std::uninitialized_fill_n(states + first, run, Page::Continued);
    states[first] = Page::First;
    return pages.start + first * pages.pageSize;
  }
  return nullptr;
}

/// Ignores an address at which no allocation starts.
void releasePages(void *context, void *memory) {
  Pages &pages = *static_cast<Pages *>(context);
  Page *states = pages.getStates();
  uintptr_t offset = reinterpret_cast<uintptr_t>(memory) -
                     reinterpret_cast<uintptr_t>(pages.start);
  size_t index = offset / pages.pageSize;
  if (offset % pages.pageSize != 0 || index >= pages.count ||
      states[index] != Page::First)
    return;
  do
    states[index++] = Page::Free;
  while (index < pages.count && states[index] == Page::Continued);
}

} // namespace

precast_status precast_platform_use_pages(precast_platform *platform,
                                          void *buffer, size_t size,
                                          size_t pageSize,
                                          precast_error *error) {
  return guard(error, {platform, buffer}, [&]() -> Status {
    PRECAST_RETURN_IF_ERROR(checkSize(*platform));
    if (pageSize == 0 || pageSize % PRECAST_ALIGNMENT != 0)
      return Status(StatusCode::InvalidArgument,
                    "the page size must be a positive multiple of {}, found {}",
                    PRECAST_ALIGNMENT, pageSize);
    constexpr size_t kOverhead =
        alignof(Pages) + sizeof(Pages) + PRECAST_ALIGNMENT;
    size_t count =
        size < kOverhead ? 0 : (size - kOverhead) / (pageSize + sizeof(Page));
    if (count == 0)
      return Status(StatusCode::OutOfMemory,
                    "{} bytes do not hold a page of {} and its table", size,
                    pageSize);

    auto *pages = new (std::align(alignof(Pages), sizeof(Pages), buffer, size))
        Pages{nullptr, pageSize, count};
    void *start =
        std::uninitialized_fill_n(pages->getStates(), count, Page::Free);
    size -= sizeof(Pages) + count * sizeof(Page);
    pages->start = static_cast<uint8_t *>(
        std::align(PRECAST_ALIGNMENT, count * pageSize, start, size));
    platform->memory_context = pages;
    platform->allocate = allocatePages;
    platform->release = releasePages;
    return {};
  });
}
