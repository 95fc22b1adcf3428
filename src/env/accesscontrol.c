/* Access control (Example 10.2). A state is the free servers and the next customer's priority,
 * which is what accepting pays. A server may come free in the very step that takes it. */
#include "env/builtin.h"

#include <math.h>

enum { REJECT, ACCEPT };
enum { PRIORITIES = 4 };

typedef struct {
    size_t servers;
    double release;
} queue;

static size_t free_servers(size_t state) { return state / PRIORITIES; }
static unsigned priority(size_t state) { return 1U << state % PRIORITIES; }

static void outcomes(void *data, size_t state, size_t action, td_list *list) {
    const queue *q = data;
    if (action == ACCEPT && !free_servers(state)) return;
    const size_t idle = free_servers(state) - (action == ACCEPT), busy = q->servers - idle;
    double ways = 1; /* to choose the servers that are released */
    for (size_t released = 0; released <= busy; released++) {
        const double chance = ways * pow(q->release, (double)released) *
                              pow(1 - q->release, (double)(busy - released));
        for (size_t next = 0; next < PRIORITIES; next++)
            td_add_outcome(list, (td_outcome){(idle + released) * PRIORITIES + next,
                                              action == ACCEPT ? priority(state) : 0,
                                              .probability = chance / PRIORITIES});
        ways *= (double)(busy - released) / (double)(released + 1);
    }
}

static double start_weight(void *data, size_t state) {
    return free_servers(state) == ((const queue *)data)->servers;
}

static void state_name(void *data, size_t state, char *text) {
    snprintf(text, TD_NAME_SIZE, "%zu,%u", free_servers(state), priority(state));
}

static void action_name(void *data, size_t state, size_t action, char *text) {
    snprintf(text, TD_NAME_SIZE, "%s", action == ACCEPT ? "accept" : "reject");
}

static td_status open_accesscontrol(const td_argument *arguments, td_env *env, td_error *error) {
    static const char *const parts[] = {"free servers", "priority"};
    const queue q = {(size_t)arguments[0].number, arguments[1].number};
    *env = (td_env){.states = (q.servers + 1) * PRIORITIES,
                    .actions = 2,
                    .outcomes = outcomes,
                    .start_weight = start_weight,
                    .state_name = state_name,
                    .action_name = action_name,
                    .coordinate_names = parts};
    return td_keep_data(env, &q, sizeof q, error);
}

const td_env_type td_accesscontrol = {
    TD_INTERFACE, "accesscontrol",
    "servers for a queue that never ends; use --average (Example 10.2)",
    (const td_parameter[]){
        {"servers", TD_WHOLE, "10", "how many there are", 1, 500},
        {"release", TD_REAL, "0.06", "a busy server's chance of coming free in a step", 0, 1},
        {0}},
    open_accesscontrol};
