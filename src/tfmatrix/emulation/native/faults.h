// Faults that a machine description or a running test injects.
#pragma once

#include "machine.h"

namespace tfmatrix {

enum class Fault { kDriverTooOld, kInitFails, kOutOfMemory, kDeviceRemoved, kDeviceHung };

constexpr int kAnyCard = -1;

// For a driver that serves every card as one: a fault of its start then cannot name a card.
// Call it when the library is loaded.
void DeclareOneDriverForAllCards();

// Throws BadDescription for a fault line that this machine cannot have.
void CheckFault(const Entry& fault, size_t card_count);

// Call once, when the driver starts. Faults injected before that are kept.
void ArmFaults(const Machine& machine);

// Whether the fault is in force on a physical card. A fault without a card is on all of them.
// Its first hit is traced.
bool Strikes(Fault fault, int card = kAnyCard);

}  // namespace tfmatrix
