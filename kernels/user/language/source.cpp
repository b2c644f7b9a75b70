// Puts the preprocessor, the outline and their writers behind one class.
#include "source.hpp"

#include "preprocessor.hpp"
#include "signature.hpp"

namespace locum::user {

Source::Source(std::string_view text, const SourceOptions& options)
    : outline_(std::make_shared<const Outline>(preprocess(text, options))) {}

std::vector<std::string> Source::kernel_names() const { return outline_->kernel_names(); }

Signature Source::signature(std::string_view kernel) const {
  return signature_of(*outline_, kernel);
}

std::string Source::preprocessed() const { return preprocessed_text(outline_->tokens()); }

std::string Source::for_device(std::string_view kernel) const {
  return device_text(*outline_, signature(kernel));
}

}  // namespace locum::user
