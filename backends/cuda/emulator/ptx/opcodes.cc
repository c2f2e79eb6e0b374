#include "ptx/opcodes.h"

#include <algorithm>

namespace tfmatrix::cuda::ptx {
namespace {

void Trap(const Instruction&, Thread&) {
  throw Fault{CUDA_ERROR_LAUNCH_FAILED, "a kernel that does not trap"};
}

Handler BindControl(Mnemonic& mnemonic, Instruction&) {
  const std::string_view base = mnemonic.base;
  if (base == "exit") {
    return Exit;
  }
  if (base == "trap") {
    return Trap;
  }
  // Memory is always in order, nothing is cached, and the kernel before this one has ended.
  if (base == "membar" || base == "fence" || base == "nanosleep" || base == "prefetch" ||
      base == "griddepcontrol") {
    mnemonic.modifiers.clear();
    return Nothing;
  }
  return nullptr;
}

}  // namespace

Mnemonic::Mnemonic(std::string_view text) : base(text.substr(0, text.find('.'))) {
  for (text.remove_prefix(base.size()); !text.empty();) {
    const std::string_view part = text.substr(1, text.find('.', 1) - 1);
    text.remove_prefix(part.size() + 1);
    if (const std::optional<Type> type = TypeNamed(part)) {
      types.push_back(*type);
    } else {
      modifiers.push_back(part);
    }
  }
}

bool Mnemonic::Take(std::string_view modifier) {
  const auto found = std::find(modifiers.begin(), modifiers.end(), modifier);
  if (found == modifiers.end()) {
    return false;
  }
  modifiers.erase(found);
  return true;
}

int Mnemonic::TakeOneOf(std::initializer_list<std::string_view> choices) {
  int position = 0;
  for (const std::string_view choice : choices) {
    ++position;
    if (Take(choice)) {
      return position;
    }
  }
  return 0;
}

void Mnemonic::Ignore(std::initializer_list<std::string_view> harmless) {
  for (const std::string_view modifier : harmless) {
    Take(modifier);
  }
}

void Bind(Mnemonic mnemonic, std::string_view text, Instruction& in) {
  if (!mnemonic.types.empty()) {
    in.type = mnemonic.types.front();
    in.source_type = mnemonic.types.back();
  }
  for (const auto bind : {BindTransfer, BindComparison, BindConversion, BindReal, BindInteger,
                          BindCollective, BindControl}) {
    in.run = bind(mnemonic, in);
    if (in.run != nullptr) {
      break;
    }
  }
  if (in.run == nullptr || !mnemonic.modifiers.empty()) {
    throw Unsupported{"the PTX instruction " + std::string(text)};
  }
}

void Jump(const Instruction& in, Thread& thread) {
  thread.next = thread.Word(in, 0);
}

void Exit(const Instruction&, Thread& thread) {
  thread.state = Thread::kExited;
}

void Nothing(const Instruction&, Thread&) {}

void Refuse(const Instruction& in, Thread&) {
  throw Unsupported{*in.refusal};
}

}  // namespace tfmatrix::cuda::ptx
