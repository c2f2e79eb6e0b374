#include "ptx/source.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "model/memory.h"

namespace tfmatrix::cuda::ptx {
namespace {

constexpr uint64_t kLargestVariable = uint64_t{1} << 32;
constexpr uint64_t kLargestAlignment = 1024;

// The attributes of a declaration may be written with or without spaces between them.
void TakeAttributes(Tokens& tokens, Declaration& declaration) {
  uint64_t elements = 1;
  bool typed = false;
  bool of_target = false;
  while (tokens.peek().substr(0, 1) == ".") {
    for (std::string_view word = tokens.Take(); !word.empty();) {
      const std::string_view attribute = word.substr(1, word.find('.', 1) - 1);
      word.remove_prefix(attribute.size() + 1);
      if (attribute == "align") {
        const uint64_t alignment = tokens.TakeInteger();
        declaration.alignment = of_target ? declaration.alignment : alignment;
      } else if (attribute == "ptr") {
        of_target = true;
      } else if (attribute == "v2" || attribute == "v4") {
        elements = attribute[1] - '0';
      } else if (const std::optional<Type> type = TypeNamed(attribute)) {
        declaration.type = *type;
        typed = true;
      } else if (!of_target) {
        throw Unsupported{"a PTX variable that is ." + std::string(attribute)};
      }
    }
  }
  if (!typed) {
    throw Unsupported{"a PTX variable with no type"};
  }
  declaration.bytes = elements * declaration.type.bytes();
  declaration.alignment = std::max({declaration.alignment, declaration.bytes, uint64_t{1}});
}

void SkipParentheses(Tokens& tokens) {
  if (tokens.peek() == "(") {
    tokens.SkipPast(")");
  }
}

}  // namespace

Declaration Declaration::Take(Tokens& tokens) {
  Declaration declaration;
  TakeAttributes(tokens, declaration);
  declaration.name = tokens.Take();
  while (tokens.TakeIf("[")) {
    const uint64_t length = tokens.peek() == "]" ? 0 : tokens.TakeInteger();
    tokens.Expect("]");
    if (__builtin_mul_overflow(declaration.bytes, length, &declaration.bytes)) {
      declaration.bytes = kLargestVariable;
    }
  }
  if (declaration.bytes >= kLargestVariable || declaration.alignment > kLargestAlignment ||
      (declaration.alignment & (declaration.alignment - 1)) != 0) {
    throw Unsupported{"the size or alignment of " + std::string(declaration.name)};
  }
  return declaration;
}

Source::Source(Card& card, std::string text) : card_(card), text_(std::move(text)) {
  bool external = false;
  for (Tokens tokens(text_); !tokens.done();) {
    if (tokens.peek() == "{") {
      tokens.SkipBraces();
      continue;
    }
    const std::string_view word = tokens.Take();
    if (word == ".version") {
      ++units_;
    } else if (word == ".target") {
      const std::string name(tokens.Take());
      target_ = std::atoi(name.c_str() + name.find('_') + 1);
    } else if (word == ".entry" || word == ".func") {
      IndexFunction(tokens);
    } else if (word == ".global" || word == ".const" || word == ".shared") {
      IndexVariable(tokens, word == ".shared" ? Symbol::kShared : Symbol::kVariable, external);
    }
    external = word == ".extern";
  }
  if (units_ == 0) {
    throw Unsupported{"device code in a known format"};
  }
}

Source::~Source() {
  for (const auto& [name, symbol] : symbols_) {
    if (symbol.address != 0) {
      RemoveRegion(symbol.address);
      std::free(PointerTo(symbol.address));
    }
  }
}

std::string_view Source::From(const Tokens& tokens) const {
  return std::string_view(text_).substr(tokens.position() - text_.data());
}

void Source::IndexFunction(Tokens& tokens) {
  const std::string_view text = From(tokens);
  SkipParentheses(tokens);
  const std::string_view name = tokens.Take();
  while (tokens.peek() != "{" && tokens.peek() != ";") {
    if (tokens.Take() == ".pragma") {
      tokens.SkipPast(";");
    }
  }
  if (tokens.peek() == "{") {
    symbols_.emplace(name, Symbol{Symbol::kFunction, units_, text});
  }
}

void Source::IndexVariable(Tokens& tokens, Symbol::Kind kind, bool external) {
  const std::string_view text = From(tokens);
  while (tokens.peek().substr(0, 1) == "." || StartsLiteral(tokens.peek())) {
    tokens.Take();
  }
  // External shared memory is the dynamic kind, and needs no definition.
  if (!external || kind == Symbol::kShared) {
    symbols_.emplace(tokens.Take(), Symbol{kind, units_, text});
  }
}

Symbol* Source::Find(std::string_view name, int unit) {
  const auto [first, last] = symbols_.equal_range(name);
  for (auto entry = first; entry != last; ++entry) {
    if (entry->second.unit == unit) {
      return &entry->second;
    }
  }
  return first == last ? nullptr : &first->second;
}

uint64_t Source::TakeInitialValue(Tokens& tokens, Type type, int unit) {
  if (StartsLiteral(tokens.peek())) {
    const uint64_t value = TakeLiteral(tokens, type);
    if (tokens.peek() != "(") {
      return value;
    }
  }
  const bool generic = tokens.TakeIf("generic") && tokens.TakeIf("(");
  Symbol* target = Find(tokens.Take(), unit);
  if (target == nullptr || target->kind != Symbol::kVariable) {
    throw Unsupported{"a PTX variable that starts as a pointer to code"};
  }
  if (generic) {
    tokens.Expect(")");
  }
  Materialise(*target);
  return target->address + (tokens.TakeIf("+") ? tokens.TakeInteger() : 0);
}

void Source::Materialise(Symbol& variable) {
  if (variable.address != 0) {
    return;
  }
  Tokens tokens(variable.text);
  const Declaration declaration = Declaration::Take(tokens);
  // Whole blocks, since compiled code may load a vector that overhangs the end.
  const uint64_t room = (declaration.bytes / kLargestAlignment + 1) * kLargestAlignment;
  char* memory = static_cast<char*>(std::aligned_alloc(kLargestAlignment, room));
  if (memory == nullptr) {
    throw Unsupported{"memory on the host"};
  }
  std::memset(memory, 0, room);
  variable.address = AddressOf(memory);
  variable.bytes = declaration.bytes;
  try {
    const unsigned width = declaration.type.bytes();
    const bool initialised = tokens.TakeIf("=");
    for (uint64_t at = 0; initialised && !tokens.TakeIf(";");) {
      if (tokens.TakeIf("{") || tokens.TakeIf("}") || tokens.TakeIf(",")) {
        continue;
      }
      const uint64_t value = TakeInitialValue(tokens, declaration.type, variable.unit);
      if (at + width > declaration.bytes) {
        throw Unsupported{"a PTX variable with more values than room"};
      }
      std::memcpy(memory + at, &value, width);
      at += width;
    }
  } catch (const Unsupported&) {
    variable.address = 0;
    std::free(memory);
    throw;
  }
  AddRegion({variable.address, room, &card_, /*on_host=*/false, Region::Origin::kModule});
}

}  // namespace tfmatrix::cuda::ptx
