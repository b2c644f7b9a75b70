// What the host must know of a kernel, and the text that a device gets for it.
#pragma once

#include "outline.hpp"
#include "source.hpp"

namespace locum::user {

Signature signature_of(const Outline& outline, std::string_view kernel);
/// Each work-item keeps its element of the parameters `own` in a variable: see own_elements.hpp.
std::string device_text(const Outline& outline, const Signature& kernel,
                        const std::set<std::size_t>& own = {});

/// The extension that a pragma enables or disables, or "" for any other token.
std::string pragma_extension(const Token& token);

}  // namespace locum::user
