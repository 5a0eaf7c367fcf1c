/*
 * Everything a test needs. Two rules hold for all of tests/support: a helper that cannot do its
 * job fails the test, and whatever it returns stays valid until the test ends and is never freed
 * by the caller.
 */
#pragma once

#include <criterion/criterion.h>

#include "base/sanitizer.h"
#include "support/files.h"
#include "support/json.h"
#include "support/perfetto.h"
#include "support/process.h"
#include "support/random.h"
#include "support/text.h"
#include "support/wait.h"
