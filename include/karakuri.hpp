// karakuri for C++17: a header-only wrapper of karakuri.h. MIT OR Apache-2.0.
//
// NAMES
//   kkr_binder_request(binder, state) is binder.request(state), and KKR_ROLE_CLIENT is
//   kkr::Role::client. karakuri.h has the rules of each call; only what differs is said here.
//
// HANDLES
//   kkr::World, kkr::Tree and the rest are plain handles: copy them freely. What creates one
//   returns kkr::Owned<T>, which is move-only and destroys it. It is null if the call has failed,
//   and kkr::last_error() says why.
//
// CALLBACKS
//   A callback is a lambda, a function, or {object, &Class::method}, and may leave out its leading
//   parameters. It is kept as long as an instance or a snapshot can call it. An exception never
//   leaves it: see kkr::set_exception_handler.
//
// MIXING WITH C
//   Handles convert both ways. But the wrapper keeps its callbacks in the C `user` pointer of an
//   instance, so give an instance its user and its callbacks in one language only.
#ifndef KARAKURI_HPP
#define KARAKURI_HPP

// Not every standard library survives the min and max of <windows.h>.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
#include "karakuri/world.hpp"
#pragma pop_macro("max")
#pragma pop_macro("min")

#endif
