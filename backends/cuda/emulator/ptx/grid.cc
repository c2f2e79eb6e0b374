#include "ptx/grid.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "ptx/thread.h"

namespace tfmatrix::cuda::ptx {
namespace {

// A thread that spins on another's write must let that one run.
constexpr uint64_t kInstructionsPerTurn = 1 << 16;
// Some seconds of work. It also ends a kernel that waits for the host, or for a later block.
constexpr uint64_t kMostInstructions = 1'000'000'000;
// What starting a thread costs, in instructions.
constexpr uint64_t kThreadCost = 4;
constexpr uint64_t kMostLocalBytes = 512 << 10;
constexpr uint64_t kAlignment = 1024;

uint64_t Aligned(uint64_t bytes, uint64_t alignment = kAlignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

class Grid {
 public:
  Grid(const Program& program, const LaunchShape& shape, const std::string& parameters,
       const Card& card)
      : program_(program),
        shape_(shape),
        memory_{card, {}, Aligned(program.local_bytes, 16), {}},
        threads_(shape.block.x * shape.block.y * shape.block.z) {
    const uint64_t dynamic_start = Aligned(program.shared_bytes);
    memory_.shared.size = Aligned(dynamic_start + shape.shared_bytes);
    memory_.shared.start = NewBuffer(memory_.shared.size);
    std::memset(PointerTo(memory_.shared.start), 0, memory_.shared.size);
    const Span parameter_span = {NewBuffer(Aligned(parameters.size())), Aligned(parameters.size())};
    std::memcpy(PointerTo(parameter_span.start), parameters.data(), parameters.size());
    memory_.known.push_back(parameter_span);
    common_[kParameterBase] = parameter_span.start;
    common_[kDynamicSharedStart] = dynamic_start;
    SetAxes(&common_[kBlockSize], shape.block);
    SetAxes(&common_[kGridSize], shape.grid);
  }

  void Run() {
    for (unsigned z = 0; z < shape_.grid.z; ++z) {
      for (unsigned y = 0; y < shape_.grid.y; ++y) {
        for (unsigned x = 0; x < shape_.grid.x; ++x) {
          SetAxes(&common_[kBlockId], {x, y, z});
          RunBlock();
        }
      }
    }
  }

 private:
  static void SetAxes(uint64_t* slots, dim3 value) {
    slots[0] = value.x;
    slots[1] = value.y;
    slots[2] = value.z;
  }

  CUdeviceptr NewBuffer(uint64_t bytes) {
    buffers_.emplace_back(new char[bytes + kAlignment]);
    return Aligned(AddressOf(buffers_.back().get()));
  }

  void RunBlock() {
    std::fill(threads_.begin(), threads_.end(), Thread{});
    living_ = threads_.size();
    while (living_ > 0) {
      bool progress = false;
      for (unsigned first = 0; first < threads_.size(); first += kWarpSize) {
        progress |= RunWarp(first, std::min<unsigned>(kWarpSize, threads_.size() - first));
      }
      if (living_ > 0 && !ReleaseBarrier(threads_) && !progress) {
        throw Unsupported{"a kernel whose threads do not wait for each other for ever"};
      }
    }
  }

  bool RunWarp(unsigned first, unsigned count) {
    bool progress = false;
    for (unsigned index = first; index < first + count; ++index) {
      if (threads_[index].state == Thread::kUnborn) {
        Start(index);
      }
      if (threads_[index].state == Thread::kRunning) {
        TakeTurn(threads_[index]);
        progress = true;
      }
    }
    return ReleaseWarp(&threads_[first], count) || progress;
  }

  // A thread's storage is its local memory, then its registers. Most threads end before the next
  // starts, and so they all use the same.
  void Start(unsigned index) {
    if (spare_.empty()) {
      const CUdeviceptr storage =
          NewBuffer(memory_.local_bytes + program_.slots * sizeof(uint64_t));
      spare_.push_back(PointerTo<uint64_t>(storage + memory_.local_bytes));
    }
    uint64_t* registers = spare_.back();
    spare_.pop_back();
    std::memcpy(registers, common_, sizeof common_);
    registers[kLocalBase] = AddressOf(registers) - memory_.local_bytes;
    const unsigned row = index / shape_.block.x;
    SetAxes(&registers[kThreadId],
            {index % shape_.block.x, row % shape_.block.y, row / shape_.block.y});
    const uint32_t own = 1u << index % kWarpSize;
    registers[kLane] = index % kWarpSize;
    registers[kWarp] = index / kWarpSize;
    registers[kLanesEqual] = own;
    registers[kLanesBelow] = own - 1;
    registers[kLanesUpTo] = own | (own - 1);
    registers[kLanesAbove] = ~(own | (own - 1));
    registers[kLanesFrom] = ~(own - 1);
    threads_[index] = {registers, &memory_, nullptr, 0, Thread::kRunning};
    spent_ += kThreadCost;
  }

  void TakeTurn(Thread& thread) {
    const Instruction* const code = program_.code.data();
    uint64_t steps = 0;
    for (; thread.state == Thread::kRunning && steps < kInstructionsPerTurn; ++steps) {
      const Instruction& in = code[thread.next++];
      if (thread.Holds(in.guard)) {
        in.run(in, thread);
      }
    }
    if (thread.state == Thread::kExited) {
      spare_.push_back(thread.registers);
      --living_;
    }
    spent_ += steps;
    if (spent_ > kMostInstructions) {
      throw Unsupported{"the speed for a kernel of over a billion instructions"};
    }
  }

  const Program& program_;
  const LaunchShape& shape_;
  AddressSpace memory_;
  std::vector<Thread> threads_;
  std::vector<std::unique_ptr<char[]>> buffers_;
  std::vector<uint64_t*> spare_;
  uint64_t common_[kFirstFreeSlot] = {};
  size_t living_ = 0;
  uint64_t spent_ = 0;
};

}  // namespace

void RunGrid(const Program& program, const LaunchShape& shape, const std::string& parameters,
             const Card& card) {
  if (program.local_bytes > kMostLocalBytes) {
    throw Unsupported{"over 512 KiB of local memory for a thread"};
  }
  Grid(program, shape, parameters, card).Run();
}

}  // namespace tfmatrix::cuda::ptx
