#pragma once

#include <stdexcept>
#include <string>

#include "coppice/export.h"

namespace coppice {

enum class ErrorCode {
  kInvalid,      ///< The graph or the input is wrong.
  kUnsupported,  ///< It is valid, but asks for something that Coppice does not do.
  kLimit,        ///< It is past one of the `Limits`, or memory ran out.
  kCancelled,    ///< The host cancelled the run, or its deadline passed.
  kFile,         ///< A file could not be read or written.
};

/// The only exception that Coppice throws. The message names the place and the cause.
class COPPICE_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace coppice
