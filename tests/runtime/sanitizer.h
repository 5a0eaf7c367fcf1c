/* Which sanitizer this is built with, for the few checks that its runtime would spoil. */
#ifndef CT_TESTS_RUNTIME_SANITIZER_H
#define CT_TESTS_RUNTIME_SANITIZER_H

#ifdef __has_feature
#define CT_HAS_FEATURE(name) __has_feature(name)
#else
#define CT_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_THREAD__) || CT_HAS_FEATURE(thread_sanitizer)
#define CT_WITH_TSAN 1
#else
#define CT_WITH_TSAN 0
#endif

#if CT_WITH_TSAN || defined(__SANITIZE_ADDRESS__) || CT_HAS_FEATURE(address_sanitizer)
#define CT_WITH_SANITIZER 1
#else
#define CT_WITH_SANITIZER 0
#endif

#endif
