// What a translation knows as it reads: the names in scope, and the function that it is in.
#pragma once

#include <set>

#include "user/language/declarations.hpp"
#include "value.hpp"

namespace locum::user {

/// How variables are used later than they are declared. The source is read twice to learn this.
struct Facts {
  std::set<VariableId> modified{};
  std::set<VariableId> addressed{};
  std::set<VariableId> outlive_barrier{};
  std::set<VariableId> indices{};                               ///< They are terms of a subscript.
  std::map<VariableId, std::vector<VariableId>> first_terms{};  ///< Those of each first value.
};

struct Variable {
  std::string text{};
  bool is_constant = false;
  /// It is a variable in C++ too, so a barrier must restore it from the frame.
  bool is_restored = false;
};

/// A function with barriers returns at each, and jumps back there when it is called again. Its
/// `frame` holds what one work-item needs meanwhile.
struct Body {
  /// Statements that must come before the one being read: its barriers, and calls that have some.
  std::string prelude{};
  std::string temporaries{};
  std::string frame{};
  std::string shared{};  ///< A kernel's `local` variables.
  int names = 0;
  int resume_points = 0;
  std::int64_t private_bytes = 0;
  std::vector<std::pair<std::size_t, const Token*>> calls{};  ///< Indices of functions.
};

struct Function {
  std::string name{};  ///< In C++.
  Declared declared{};
  bool is_kernel = false;
  bool has_barriers = false;
  Strings parameters{};
  std::string statements{};  ///< Empty until it is defined.
  std::size_t tokens = 0;
  Body body{};
};

class Context : public DeclarationReader {
 public:
  Context(const Tokens& tokens, Facts known) : DeclarationReader(tokens), facts(std::move(known)) {}

  using Writer = std::function<std::string(const Strings&)>;

  /// The value that `write` makes of the operands' texts. They are evaluated from left to right,
  /// as drivers do and C++ need not.
  Value combine(const Type& type, Values operands, const Writer& write);

  /// Notes that the value was read before whatever is added to the prelude next.
  Value marked(Value value) const;
  /// Whether a barrier has been read since the value was marked.
  bool precedes_barrier(const Value& value) const;
  /// Evaluates the operands in the prelude, each in its turn, and keeps them in the frame.
  Strings keep(Values operands);

  std::string temporary(const Type& type);
  std::string frame_temporary(const Type& type);
  /// Defines data outside all functions.
  std::string constant_data(const Type& type, const std::string& initializer);

  /// Adds a barrier to the prelude.
  void wait();
  /// Adds a call of a function with barriers to the prelude.
  Value wait_in(const Function& callee, const Strings& arguments);

  /// The text of an integer that is added to a pointer.
  std::string use_as_index(const Value& value);

  Facts facts;
  std::map<VariableId, Variable> variables;
  std::deque<Function> functions;
  std::multimap<std::string, std::size_t> overloads;
  std::set<std::string> kernel_names;
  std::set<std::string> names_with_barriers;
  std::string data;

  const Function* function = nullptr;  ///< The one being read.
  Body body;
  bool in_loop_step = false;

 private:
  void spill(Value& operand);
  /// Adds to the prelude the saving of variables, then `leave`, and then their restoring.
  void suspend(const std::function<std::string(const std::string& label)>& leave);

  int data_count_ = 0;
};

/// A line that makes the C++ compiler's messages name the token's place.
std::string line_directive(const Token& at);

}  // namespace locum::user
