/* Writes a report, and uses it in a real browser. */
#pragma once

#include "support/scripted/command_output.h"
#include "support/scripted/sample_traces.h"

/* Writes report.html, and returns its text. */
const char *report(const char *trace);

/* Takes the steps of use_page.js on that page. Returns what those that read something have read. */
#define use_page(...) use_page_with(CT_LIST(__VA_ARGS__))
const char *const *use_page_with(const char *const *steps);

#define TIP "text .tip div"
#define VERDICT "text #verdict h2"
