// A user's OpenCL C source, read far enough to check arguments and to write it out again.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "locum/array.hpp"

namespace locum::user {

/// The user's mistake. The message starts with "file:line: ", in the user's own numbering.
class SourceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One scalar in an element.
struct Field {
  std::int64_t offset = 0;
  DType dtype = DType::u8;
};

struct Parameter {
  enum class Kind {
    value,  ///< A scalar or a vector.
    read,   ///< A `constant` pointer, or a `global` one to const.
    write,  ///< Any other `global` pointer.
    local,
  };

  std::string name{};
  std::string declaration{};  ///< For messages, such as "global const float4* x".
  Kind kind = Kind::value;
  /// Of the value or of what is pointed to, never complex. Empty for a struct, `half` or `void`.
  std::optional<DType> dtype{};
  std::int64_t lanes = 1;  ///< 1, 2, 3, 4, 8 or 16.
  /// OpenCL's size of the value or of one element: 16 for a `float3`, and 1 for `void`.
  std::int64_t bytes = 0;
  std::int64_t alignment = 1;
  bool constant = false;  ///< It points to constant memory.
  /// For a pointer to a struct, each scalar lane of one element, in order. It is empty if that is
  /// not known, as when there is a union, and for an element of more than 65,536 scalars.
  std::vector<Field> fields{};
};

/// What the host must know of one kernel. The flags cover the functions that it calls.
struct Signature {
  std::string name{};
  std::vector<Parameter> parameters{};
  std::vector<std::int64_t> required_group{};  ///< Its `reqd_work_group_size`: three sizes or none.
  /// It uses local memory, a barrier, or a work-item function that tells of its group.
  bool sees_groups = false;
  bool uses_f64 = false;     ///< It names a double type. A bare literal such as 0.5 does not count.
  bool uses_floats = false;  ///< It may compute in floating point.
  std::vector<std::string> extensions{};  ///< Those that it cannot do without, f64's aside.
};

struct SourceOptions {
  std::string file_name = "source";
  std::map<std::string, std::string> defines{};
  /// Finds `#include "name"` for the file `from`, and gives its name and text. Without this, only
  /// <locum/complex.cl> can be included.
  std::function<std::optional<std::pair<std::string, std::string>>(const std::string& name,
                                                                   const std::string& from)>
      find_include{};
};

class Outline;

/// Functions throw `SourceError`.
class Source {
 public:
  /// Preprocesses the text, so that every device and the CPU get the same program.
  Source(std::string_view text, const SourceOptions& options);

  std::vector<std::string> kernel_names() const;
  /// Refuses a kernel that is absent, or that takes what locum cannot pass, such as an image.
  Signature signature(std::string_view kernel) const;

  /// A text that needs no file or define, and that reads back as the same program with the same
  /// file names and line numbers.
  std::string preprocessed() const;

  /// The program for an OpenCL device: that kernel and what it uses, and no other function.
  /// locum/tasks/user.h describes the hooks that it has for the plugin.
  std::string for_device(std::string_view kernel) const;

  const Outline& outline() const { return *outline_; }

 private:
  std::shared_ptr<const Outline> outline_;
};

}  // namespace locum::user
