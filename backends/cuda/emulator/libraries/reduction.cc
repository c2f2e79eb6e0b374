#include "libraries/reduction.h"

#include <algorithm>
#include <cstring>

#include "ptx/types.h"

namespace tfmatrix::cuda {
namespace {

// By ncclDataType_t.
constexpr std::string_view kNcclTypes[] = {"s8",  "u8",  "s32", "u32", "s64",
                                           "u64", "f16", "f32", "f64", "bf16"};

template <typename T>
T Reduce(T a, T b, int reduction) {
  return reduction == ncclProd  ? a * b
         : reduction == ncclMax ? std::max(a, b)
         : reduction == ncclMin ? std::min(a, b)
                                : a + b;
}

uint64_t ReduceBits(uint64_t a, uint64_t b, ptx::Type type, int reduction) {
  if (type.is_real()) {
    return WriteReal(Reduce(ReadReal(a, type), ReadReal(b, type), reduction), type);
  }
  const bool by_sign =
      type.kind == ptx::Type::kSigned && (reduction == ncclMax || reduction == ncclMin);
  return by_sign ? Reduce<int64_t>(a, b, reduction) : Reduce(a, b, reduction);
}

uint64_t Average(uint64_t sum, int64_t count, ptx::Type type) {
  if (type.is_real()) {
    return WriteReal(ReadReal(sum, type) / count, type);
  }
  return type.kind == ptx::Type::kSigned ? static_cast<int64_t>(sum) / count : sum / count;
}

}  // namespace

size_t NcclSizeOf(int type) {
  return static_cast<size_t>(type) < std::size(kNcclTypes)
             ? ptx::TypeNamed(kNcclTypes[type])->bytes()
             : 0;
}

std::string Combine(const std::vector<std::string>& inputs, int nccl_type, int reduction) {
  std::string result;
  if (reduction == kNoReduction) {
    for (const std::string& input : inputs) {
      result += input;
    }
    return result;
  }
  const ptx::Type type = *ptx::TypeNamed(kNcclTypes[nccl_type]);
  for (size_t at = 0; at < inputs.front().size(); at += type.bytes()) {
    uint64_t total = 0;
    for (const std::string& input : inputs) {
      uint64_t bits = 0;
      std::memcpy(&bits, &input[at], type.bytes());
      total = type.Extend(
          &input == &inputs.front() ? bits : ReduceBits(total, type.Extend(bits), type, reduction));
    }
    total = reduction == ncclAvg ? Average(total, inputs.size(), type) : total;
    result.append(reinterpret_cast<const char*>(&total), type.bytes());
  }
  return result;
}

}  // namespace tfmatrix::cuda
