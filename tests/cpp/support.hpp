// The C harness, for tests in C++.
#ifndef SUPPORT_HPP
#define SUPPORT_HPP

#include "karakuri.hpp"

extern "C" {
#include "../c/harness.h"
}

#define DONE(result) OK((result).code())

/// Notes its own end. It is move-only, and so is a lambda that captures it.
inline auto witness(const char *name) {
    const auto note_end = [](const char *ended) { note("%s freed", ended); };
    return std::unique_ptr<const char, decltype(note_end)>(name, note_end);
}

inline kkr::Owned<kkr::TreeAsset> tree_of(const char *text, kkr::Schema schema = {}) {
    kkr::LoadOptions options;
    options.schema = schema;
    options.on_fault = [](const kkr::Fault &fault) {
        CHECK_TEXT(fault.is_error ? fault.text : "", "");
    };
    return kkr::TreeAsset::load(text, options);
}

#endif
