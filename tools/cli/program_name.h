/* The command's name, as its messages and help show it. */
#ifndef CT_CLI_PROGRAM_NAME_H
#define CT_CLI_PROGRAM_NAME_H

#define CT_PROGRAM "cactus-trace"

#endif
