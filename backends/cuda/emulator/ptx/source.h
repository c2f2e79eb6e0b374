// A module's PTX, indexed so that only the kernels which are launched are ever decoded.
#pragma once

#include <map>
#include <vector>

#include "model/card.h"
#include "ptx/types.h"

namespace tfmatrix::cuda::ptx {

// What follows a state space, up to any initialiser: `.align 8 .b8 name[24]`.
struct Declaration {
  static Declaration Take(Tokens& tokens);

  std::string_view name;
  Type type;
  uint64_t alignment = 1;
  uint64_t bytes = 0;  // Zero for an array with no length.
};

struct Symbol {
  enum Kind { kFunction, kShared, kVariable };

  Kind kind;
  int unit;
  std::string_view text;    // From just after `.entry`, `.func` or the state space.
  CUdeviceptr address = 0;  // Of a variable, once it has been used.
  uint64_t bytes = 0;
};

// Linked code is several units end to end, each with its own private names.
class Source {
 public:
  // Throws Unsupported.
  Source(Card& card, std::string text);
  ~Source();
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  // The unit's own definition, or else any unit's, or null.
  Symbol* Find(std::string_view name, int unit = 0);
  // Gives a variable its memory and its first value, if it has none yet.
  void Materialise(Symbol& variable);
  // The capability that the text was compiled for, as 10 * major + minor.
  int target() const { return target_; }

 private:
  void IndexFunction(Tokens& tokens);
  void IndexVariable(Tokens& tokens, Symbol::Kind kind, bool external);
  std::string_view From(const Tokens& tokens) const;
  uint64_t TakeInitialValue(Tokens& tokens, Type type, int unit);

  Card& card_;
  const std::string text_;
  std::multimap<std::string_view, Symbol> symbols_;
  int units_ = 0;
  int target_ = 0;
};

}  // namespace tfmatrix::cuda::ptx
