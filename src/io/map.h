/* Text maps of grids. */
#ifndef TD_IO_MAP_H
#define TD_IO_MAP_H

#include "io/records.h"

/* Gives the map as rows of capital letters, each ended by a newline. If the file is plainly
 * something else, `map` is NULL. */
td_status td_read_map(td_records *records, const char **map, td_error *error);

#endif
