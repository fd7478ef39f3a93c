#pragma once

#include <coppice/session.h>

#include <string>

namespace service {

/// Answers the body of a TensorFlow Serving `predict` request, in the row format ("instances") or
/// the column format ("inputs"). Throws `coppice::Error`.
std::string Predict(const coppice::Session& session, const std::string& body,
                    const coppice::RunOptions& options);

/// The body of an error response.
std::string ErrorBody(const std::string& message);

}  // namespace service
