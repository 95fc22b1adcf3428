/* Numbers around a map that label its rows or columns, as a data frame's do. They must not pass for
 * exits, or for a legend's digits. */
#ifndef TD_IO_MAP_LABELS_H
#define TD_IO_MAP_LABELS_H

#include <stdbool.h>
#include <stddef.h>

/* Whole numbers with no sign, and whether they have risen by equal steps so far. */
typedef struct {
    size_t count;
    double last, step;
    bool is_broken;
} td_count_up;

/* All zero is the start. */
typedef struct {
    td_count_up top, left, right;
} td_map_edges;

/* Call it with each row, as it was typed. */
void td_watch_edges(td_map_edges *edges, const char *row);
/* Whether some edge counts up, over at least `fewest` cells. */
bool td_has_labels(const td_map_edges *edges, size_t fewest);

#endif
