// Loaded ahead of AddressSanitizer, which ends a process that asks for a size that is no multiple
// of the alignment. glibc allows that, and the DirectML plugin does it to copy between cards.
#include <malloc.h>

extern "C" __attribute__((visibility("default"))) void* aligned_alloc(size_t alignment,
                                                                      size_t size) {
  return memalign(alignment, size);
}
