#include "ptx/tokens.h"

#include <algorithm>
#include <cstdlib>

namespace tfmatrix::cuda::ptx {
namespace {

bool InWord(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '$' || c == '%' || c == '.';
}

void DropThrough(std::string_view& text, std::string_view end) {
  const size_t found = text.find(end);
  text.remove_prefix(found == text.npos ? text.size() : found + end.size());
}

}  // namespace

void Tokens::SkipBlanks() {
  while (!rest_.empty()) {
    if (static_cast<unsigned char>(rest_[0]) <= ' ') {
      rest_.remove_prefix(1);
    } else if (rest_[0] == '/' && rest_.substr(1, 1) == "/") {
      DropThrough(rest_, "\n");
    } else if (rest_[0] == '/' && rest_.substr(1, 1) == "*") {
      DropThrough(rest_, "*/");
    } else {
      return;
    }
  }
}

void Tokens::Advance() {
  SkipBlanks();
  size_t length = 0;
  while (length < rest_.size()) {
    if (InWord(rest_[length])) {
      ++length;
    } else if (rest_.substr(length, 2) == "::") {
      length += 2;
    } else {
      break;
    }
  }
  if (length == 0 && !rest_.empty()) {
    length = rest_[0] == '"' ? std::min(rest_.find('"', 1), rest_.size() - 1) + 1 : 1;
  }
  next_ = rest_.substr(0, length);
  rest_.remove_prefix(length);
}

std::string_view Tokens::Take() {
  if (done()) {
    throw Unsupported{"PTX that ends early"};
  }
  const std::string_view taken = next_;
  Advance();
  return taken;
}

bool Tokens::TakeIf(std::string_view token) {
  if (next_ != token) {
    return false;
  }
  Advance();
  return true;
}

void Tokens::Expect(std::string_view token) {
  if (!TakeIf(token)) {
    throw Unsupported{"PTX with '" + std::string(next_) + "' in place of '" + std::string(token) +
                      "'"};
  }
}

uint64_t Tokens::TakeInteger() {
  const bool negative = TakeIf("-");
  const std::string text(Take());
  char* end = nullptr;
  const uint64_t value = std::strtoull(text.c_str(), &end, 0);
  if (end == text.c_str() || (*end != '\0' && std::string_view(end) != "U")) {
    throw Unsupported{"the PTX number " + text};
  }
  return negative ? -value : value;
}

void Tokens::SkipLine() {
  DropThrough(rest_, "\n");
  Advance();
}

void Tokens::SkipPast(std::string_view token) {
  while (Take() != token) {
  }
}

void Tokens::SkipBraces() {
  const char* at = rest_.data();
  const char* const end = at + rest_.size();
  for (int depth = 1; depth > 0 && at != end; ++at) {
    depth += (*at == '{') - (*at == '}');
    if (*at == '/' && at + 1 != end && at[1] == '/') {
      at = std::find(at, end - 1, '\n');
    }
  }
  rest_.remove_prefix(at - rest_.data());
  Advance();
}

}  // namespace tfmatrix::cuda::ptx
