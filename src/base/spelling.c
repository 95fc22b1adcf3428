#include "base/spelling.h"

#include <string.h>

bool td_is_slip(const char *typed, const char *meant) {
    for (; *typed == *meant; typed++, meant++)
        if (!*typed) return false;
    if ((*typed && strcmp(typed + 1, meant) == 0) || (*meant && strcmp(typed, meant + 1) == 0))
        return true;
    if (!*typed || !*meant) return false;
    return strcmp(typed + 1, meant + 1) == 0 ||
           (typed[0] == meant[1] && typed[1] == meant[0] && strcmp(typed + 2, meant + 2) == 0);
}
