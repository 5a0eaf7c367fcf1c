#include "every_macro.c" /* NOLINT(bugprone-suspicious-include) */
