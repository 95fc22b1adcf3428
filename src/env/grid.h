/* The one grid environment, behind the trash grid, the cliff, the windy grid and users' maps. */
#ifndef TD_ENV_GRID_H
#define TD_ENV_GRID_H

#include "env/builtin.h"

/* Start, goal, wall, hole, cliff, trash, and two kinds of floor. */
#define TD_MAP_LETTERS "SG#HCT.F"

/* In a map that has been read, a cell that ends the episode and pays a number of its own. */
#define TD_EXIT '\1'

typedef struct {
    const char *rows;     /* of map letters, each ended by a newline */
    VECTOR(double) exits; /* what each pays, row by row */
} td_map;

typedef struct {
    td_map map;
    double gamma;
    double step, hole, cliff;  /* for a move, or instead for a fall into one of those */
    double goal, trash, decay; /* the goal adds max(0, goal + trash * pieces - decay * moves) */
    size_t scatter;            /* pieces put down at random each episode, in place of the map's */
    size_t more_moves;         /* beyond the usual four: 4 for diagonals, or 5 to stay put too */
    double ahead, aside;       /* the odds of a move going as meant, and to each side if above 0 */
    const char *wind;          /* a digit for each column: how far a move from it is blown up */
    bool gusts;                /* where there is wind, it is one more or less two times in three */
    const char *const *action_aliases;
} td_grid_rules;

td_status td_open_grid(td_grid_rules rules, td_env *env, td_error *error);

/* A user's map. The type has no `open` of its own. */
extern const td_env_type td_map_type;
td_status td_open_map(td_map map, const td_argument *arguments, td_env *env, td_error *error);

#endif
