/* Text maps of grids. */
#ifndef TD_IO_MAP_H
#define TD_IO_MAP_H

#include "env/grid.h"
#include "io/records.h"

/* Gives the map in capital letters. If the file is plainly something else, it has no rows. With a
 * NULL `legend`, it must have only map letters. */
td_status td_read_map(td_records *records, const char *legend, td_map *map, td_error *error);

/* Whether the rest of the records, which this reads, is a sound map. */
bool td_reads_as_map(td_records *records, const char *legend);

#endif
