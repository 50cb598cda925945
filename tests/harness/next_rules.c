/* The policy under another version of the rules.  Linked ahead of the library, it takes the place
 * of the one there. */
#define RULES_VERSION 1000000
#include "rules/policy.c" // NOLINT(bugprone-suspicious-include)
