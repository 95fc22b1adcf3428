/* State elimination after Grassmann, Taksar and Heyman (1985). A system is held as a graph, and one
 * row at a time, the pivot, is substituted into the rows that lead to it. The pivot that may add
 * the fewest arcs goes first. */
#ifndef TD_MODEL_ELIMINATE_H
#define TD_MODEL_ELIMINATE_H

#include "model/matrix.h"

/* In a graph where every row is within this many links of a reward and of a leak, no value is so
 * tiny that iteration would miss it. */
enum { TD_SHALLOW = 24 };
/* Elimination may always add this many links, so it solves any smaller system whole. */
enum { TD_SPARE_LINKS = 250000 };
/* A row's cost is the square root of its arcs in times its arcs out, and is kept below this. */
enum { TD_COSTS = 2048 };

typedef struct {
    uint32_t to;
    double weight;
} td_arc;

/* What a row may lead to. */
typedef enum { TD_SOME_REWARD, TD_SOME_LEAK, TD_ENDLESS_LOOP, TD_LANDMARKS } td_landmark;

typedef struct {
    td_arc *out;
    uint32_t *in; /* the rows that lead here, some of which may be gone */
    uint32_t out_count, out_room, in_count, in_room, live_in;
    double reward, leak;
    double magnitude; /* the reward if none were negative: the scale of rounding error */
    double total;     /* of its weights and leak, when it was eliminated */
    int32_t cost, previous, next; /* its neighbours in the queue for that cost */
    bool gone;                    /* it has been eliminated */
    bool reaches[TD_LANDMARKS];
} td_graph_row;

typedef struct {
    size_t size, live_arcs, most_arcs, gone_count;
    size_t depth; /* the most links that td_spread_back has had to follow */
    td_graph_row *rows;
    uint32_t *order;   /* of elimination */
    uint32_t *place;   /* [size]: 1 + the index of the pivot's arc to each row, or 0 */
    uint32_t *scratch; /* [size] */
    int32_t cheapest, queue[TD_COSTS];
    td_arena *arena;
    char *spare, *spare_end; /* room for the rows' lists, which are too many to allocate singly */

    /* Optional: the arcs into each pivot, in the order of elimination, with their weights divided
     * by the pivot's total. They carry visits, or other rewards, through the same elimination. */
    bool keeps_bypassed;
    VECTOR(td_link) bypassed;
} td_graph;

td_status td_open_graph(td_arena *arena, const td_system *system, td_graph **opened,
                        td_error *error);

/* Sets `reaches[landmark]` on every row that leads to a row that has it. */
void td_spread_back(td_graph *g, td_landmark landmark);

/* Call it once before eliminating, and after td_spread_back has found the depth. */
void td_start_queue(td_graph *g);
/* Both stop early if the graph grows too many arcs. */
td_status td_eliminate_up_to(td_graph *g, int32_t cost, td_error *error);
td_status td_eliminate_while_sparse(td_graph *g, td_error *error);

/* The rows that are not eliminated, as a matrix. g->scratch gets the number of each in it. */
td_status td_lay_out_the_rest(td_arena *arena, const td_graph *g, td_matrix *matrix,
                              td_error *error);

#endif
