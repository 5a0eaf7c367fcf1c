/* The command's name, as its messages and help show it. */
#pragma once

#define CT_PROGRAM "cactus-trace"
