#include "io/map_labels.h"

#include "io/map_title.h"

#include <stdlib.h>
#include <string.h>

/* A token such as 003 is a run of cells, and no label. */
static void go_on(td_count_up *c, const char *token) {
    const size_t length = strcspn(token, TD_MAP_PUNCTUATION);
    const double number = strtod(token, NULL), step = number - c->last;
    c->is_broken |= strspn(token, "0123456789") != length || (*token == '0' && length > 1) ||
                    (c->count && step <= 0) || (c->count > 1 && step != c->step);
    *c = (td_count_up){c->count + 1, number, step, c->is_broken};
}

void td_watch_edges(td_map_edges *edges, const char *row) {
    const bool is_top = !edges->left.count;
    const char *first = row + strspn(row, TD_MAP_PUNCTUATION), *last = first;
    for (const char *token = first; *token; token += strspn(token, TD_MAP_PUNCTUATION)) {
        if (is_top) go_on(&edges->top, token);
        last = token;
        token += strcspn(token, TD_MAP_PUNCTUATION);
    }
    go_on(&edges->left, first);
    go_on(&edges->right, last);
}

bool td_has_labels(const td_map_edges *edges, size_t fewest) {
    const td_count_up all[] = {edges->top, edges->left, edges->right};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (!all[i].is_broken && all[i].count >= fewest) return true;
    return false;
}
