/* Which sanitizer this is built with, under gcc or clang. Both macros are 0 or 1. */
#pragma once

#ifdef __has_feature
#define CT_HAS_FEATURE(name) __has_feature(name)
#else
#define CT_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_THREAD__) || CT_HAS_FEATURE(thread_sanitizer)
#define CT_THREAD_SANITIZER 1
#else
#define CT_THREAD_SANITIZER 0
#endif

#if CT_THREAD_SANITIZER || defined(__SANITIZE_ADDRESS__) || CT_HAS_FEATURE(address_sanitizer)
#define CT_ANY_SANITIZER 1
#else
#define CT_ANY_SANITIZER 0
#endif
