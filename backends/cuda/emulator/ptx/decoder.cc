// Turns the text of a kernel, and of each function it calls, into one list of instructions.
#include <algorithm>

#include "ptx/instructions/families.h"
#include "ptx/names.h"
#include "ptx/optimizer.h"

namespace tfmatrix::cuda::ptx {
namespace {

// Functions that each call the next one twice would otherwise be inlined without end.
constexpr size_t kLongestProgram = 1 << 21;

class FunctionDecoder {
 public:
  FunctionDecoder(Linker& linker, const Symbol& symbol)
      : linker_(linker),
        emit_(linker.emit),
        symbol_(symbol),
        tokens_(symbol.text),
        names_(linker, symbol.unit) {
    linker_.call_stack.push_back(&symbol);
  }
  ~FunctionDecoder() { linker_.call_stack.pop_back(); }

  void DecodeKernel() {
    TakeParameters();
    tokens_.Take();
    for (const Declaration& parameter : TakeParameters()) {
      names_.DeclareKernelParameter(parameter);
    }
    TakeBody();
    emit_.Append(Instruction::kExit, nullptr, {}, {});
  }

 private:
  // The function's parameters become other names for the caller's.
  void Inline(const std::vector<Named>& results, const std::vector<Named>& arguments) {
    BindParameters(results);
    tokens_.Take();
    BindParameters(arguments);
    TakeBody();
  }

  std::vector<Declaration> TakeParameters() {
    std::vector<Declaration> parameters;
    for (const bool listed = tokens_.TakeIf("("); listed && !tokens_.TakeIf(")");
         tokens_.TakeIf(",")) {
      tokens_.Expect(".param");
      parameters.push_back(Declaration::Take(tokens_));
    }
    return parameters;
  }

  void BindParameters(const std::vector<Named>& given) {
    const std::vector<Declaration> declared = TakeParameters();
    const auto fits = [](const Declaration& a, const Named& b) { return a.bytes == b.bytes; };
    if (!std::equal(declared.begin(), declared.end(), given.begin(), given.end(), fits)) {
      throw Unsupported{"a PTX call that does not fit its function"};
    }
    for (size_t at = 0; at < given.size(); ++at) {
      names_.Declare(declared[at].name, given[at]);
    }
  }

  void TakeBody() {
    tokens_.SkipPast("{");
    while (TakeStatement()) {
    }
    for (const size_t jump : returns_) {
      emit_.program().code[jump].constant = emit_.position();
    }
  }

  // False at the end of the function.
  bool TakeStatement() {
    if (tokens_.TakeIf("}")) {
      return names_.Leave();
    }
    if (tokens_.TakeIf("{")) {
      names_.Enter();
    } else if (tokens_.peek() == ".loc") {
      tokens_.SkipLine();
    } else if (tokens_.peek().substr(0, 1) == ".") {
      TakeDirective();
    } else if (Tokens ahead = tokens_; ahead.Take() != ";" && ahead.TakeIf(":")) {
      names_.DeclareLabel(last_label_ = tokens_.peek());
      tokens_ = ahead;
    } else if (!tokens_.TakeIf(";")) {
      TakeInstructionOrRefusal();
    }
    return true;
  }

  void TakeDirective() {
    const std::string_view word = tokens_.Take();
    if (word == ".reg" || word.substr(0, sizeof ".reg") == ".reg.") {
      names_.DeclareRegisters(word, tokens_);
    } else if (word == ".local") {
      names_.DeclareLocal(Declaration::Take(tokens_));
    } else if (word == ".param") {
      names_.DeclareCallParameter(Declaration::Take(tokens_));
    } else if (word == ".shared") {
      names_.DeclareShared(Declaration::Take(tokens_));
    } else if (word == ".branchtargets") {
      do {
        branch_targets_[last_label_].push_back(tokens_.Take());
      } while (tokens_.TakeIf(","));
    } else if (word != ".pragma" && word != ".callprototype") {
      throw Unsupported{"the PTX directive " + std::string(word)};
    }
    tokens_.SkipPast(";");
  }

  void TakeInstructionOrRefusal() {
    const size_t start = emit_.position();
    const std::optional<Operand> guard =
        tokens_.TakeIf("@") ? std::optional(TakeOperand(kWord)) : std::nullopt;
    const Tokens before = tokens_;
    emit_.BeginStatement(guard);
    try {
      TakeInstruction();
    } catch (const Unsupported& unsupported) {
      tokens_ = before;
      tokens_.SkipPast(";");
      emit_.program().code.resize(start);
      emit_.EndStatement();
      emit_.BeginStatement(guard);
      LowerRefusal(unsupported.what, emit_);
    }
    emit_.EndStatement();
  }

  void TakeInstruction() {
    Statement statement(tokens_.Take());
    if (statement.base == "bra") {
      const std::string_view label = tokens_.Take();
      tokens_.Expect(";");
      names_.AimJump(emit_.Jump(), label);
    } else if (statement.base == "brx") {
      TakeIndexedBranch();
    } else if (statement.base == "ret") {
      tokens_.Expect(";");
      returns_.push_back(emit_.Jump());
    } else if (statement.base == "call") {
      TakeCall();
    } else {
      TakeOperands(statement);
      Lower(statement, emit_);
    }
  }

  // LLVM makes one of a switch. It becomes a guarded jump for each label of its list.
  void TakeIndexedBranch() {
    const Operand index = TakeOperand(kWord);
    tokens_.Expect(",");
    const auto labels = branch_targets_.find(tokens_.Take());
    tokens_.Expect(";");
    if (labels == branch_targets_.end()) {
      throw Unsupported{"the list of labels for a brx.idx"};
    }
    emit_.SkipUnlessGuard();
    for (size_t at = 0; at < labels->second.size(); ++at) {
      emit_.BeginStatement(emit_.Apply(kIsEqual, {index, Literal(at)}));
      names_.AimJump(emit_.Jump(), labels->second[at]);
      emit_.EndStatement();
    }
  }

  void TakeOperands(Statement& statement) {
    for (bool first = true; !tokens_.TakeIf(";"); first = false) {
      if (!first) {
        tokens_.Expect(",");
      }
      const bool vector = tokens_.TakeIf("{");
      do {
        statement.operands.push_back(TakeOperand(statement.source_type));
      } while (vector && tokens_.TakeIf(","));
      if (vector) {
        tokens_.Expect("}");
      }
      statement.result_count = first ? statement.operands.size() : statement.result_count;
      if (tokens_.TakeIf("|")) {
        statement.second_result = TakeOperand(kWord);
      }
    }
  }

  Operand TakeOperand(Type type) {
    if (StartsLiteral(tokens_.peek())) {
      return Literal(TakeLiteral(tokens_, type));
    }
    const bool is_address = tokens_.TakeIf("[");
    const bool negated = tokens_.TakeIf("!");
    Operand operand = StartsLiteral(tokens_.peek()) ? Literal(tokens_.TakeInteger())
                                                    : names_.Resolve(tokens_.Take()).operand;
    operand.constant += negated;
    if (tokens_.TakeIf("+") || tokens_.peek() == "-") {
      operand.constant += tokens_.TakeInteger();
    }
    if (is_address) {
      tokens_.Expect("]");
    }
    return operand;
  }

  std::vector<Named> TakeArguments() {
    std::vector<Named> arguments;
    for (const bool listed = tokens_.TakeIf("("); listed && !tokens_.TakeIf(")");
         tokens_.TakeIf(",")) {
      arguments.push_back(names_.Resolve(tokens_.Take()));
      const Operand& argument = arguments.back().operand;
      if (!argument.is_call_parameter && argument.base != kLocalBase) {
        throw Unsupported{"PTX calls that pass registers"};
      }
    }
    tokens_.TakeIf(",");
    return arguments;
  }

  void TakeCall() {
    const std::vector<Named> results = TakeArguments();
    const std::string_view name = tokens_.Take();
    if (name[0] == '%') {
      throw Unsupported{"pointers to device functions"};
    }
    tokens_.TakeIf(",");
    const std::vector<Named> arguments = TakeArguments();
    tokens_.Expect(";");
    const Symbol* symbol = linker_.source.Find(name, symbol_.unit);
    if (symbol == nullptr || symbol->kind != Symbol::kFunction) {
      return LowerLibraryCall(name, ScalarsOf(results, name), ScalarsOf(arguments, name), emit_);
    }
    if (std::count(linker_.call_stack.begin(), linker_.call_stack.end(), symbol) != 0) {
      throw Unsupported{"recursion in a kernel"};
    }
    if (emit_.position() > kLongestProgram) {
      throw Unsupported{"room for a kernel of over two million instructions"};
    }
    emit_.SkipUnlessGuard();
    FunctionDecoder(linker_, *symbol).Inline(results, arguments);
  }

  static std::vector<Operand> ScalarsOf(const std::vector<Named>& parameters,
                                        std::string_view function) {
    std::vector<Operand> scalars;
    for (const Named& parameter : parameters) {
      if (!parameter.operand.is_call_parameter) {
        throw Unsupported{"the device function " + std::string(function)};
      }
      scalars.push_back({parameter.operand.base});
    }
    return scalars;
  }

  Linker& linker_;
  Emitter& emit_;
  const Symbol& symbol_;
  Tokens tokens_;
  Names names_;
  std::vector<size_t> returns_;
  std::string_view last_label_;
  std::map<std::string_view, std::vector<std::string_view>> branch_targets_;
};

}  // namespace

void Decode(Source& source, const Symbol& kernel, Program& program) {
  Emitter emit(program);
  Linker linker = {source, emit};
  FunctionDecoder(linker, kernel).DecodeKernel();
  Optimize(program, emit.register_bits());
}

}  // namespace tfmatrix::cuda::ptx
