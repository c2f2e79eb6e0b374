// The emulators' shared core with nothing on top, for tests to call.
#include "export.h"
#include "machine.h"
#include "trace.h"

// Traces a field of each card as a launch on it. Returns the number of cards, or -1 for a refusal.
TFMATRIX_EXPORT int trace_field(const char* key, bool as_number) {
  try {
    int card = 0;
    for (const tfmatrix::Entry& entry : tfmatrix::ReadMachine().cards) {
      tfmatrix::trace::Computed(card++,
                                as_number ? std::to_string(entry.Number(key)) : entry.Text(key));
    }
    return card;
  } catch (const tfmatrix::BadDescription& error) {
    tfmatrix::ReportBadDescription(error);
    return -1;
  }
}

TFMATRIX_EXPORT void trace_allocation(unsigned bytes, bool granted) {
  tfmatrix::trace::Allocation(0, tfmatrix::trace::Memory::kDevice, bytes, granted);
}
