/* Where states lie, for a basis. */
#include "experiment/setup.h"

#include <math.h>

static td_status no_coordinates(const td_env *env, const char *why, td_error *error) {
    return td_misuse(error,
                     "%s has no coordinates for a basis, as %s; give --basis a file of "
                     "state,x1,x2..., or use --groups",
                     env->name, why);
}

/* The problem's own coordinates, or else a grid's row and column, or else the numbers in a name. */
static size_t locate(const td_env *env, size_t state, double *point) {
    if (env->space.of_state) {
        env->space.of_state(env->data, state, point);
        return env->space.dimensions;
    }
    if (!env->layout.rows) return td_read_point(td_state_label(env, state).text, point);
    const size_t row = state / env->layout.columns % env->layout.rows;
    point[0] = (double)row;
    point[1] = (double)(state % env->layout.columns);
    return 2;
}

td_status td_find_coordinates(td_arena *arena, const td_model *model, td_space *space,
                              double **points, td_error *error) {
    const td_env *env = model->env;
    *space = env->space;
    if (td_is_continuous(env)) return TD_OK;
    if (space->dimensions > TD_MAX_DIMENSIONS)
        return td_fail(error, "%s has %zu dimensions; use at most %d", env->name, space->dimensions,
                       TD_MAX_DIMENSIONS);
    td_range seen[TD_MAX_DIMENSIONS] = {0};
    *points = NULL;
    for (size_t state = 0; state < model->states; state++) {
        if (!td_action_count(model, state)) continue;
        double point[TD_MAX_DIMENSIONS] = {0};
        const size_t dimensions = locate(env, state, point);
        if (!dimensions || (*points && dimensions != space->dimensions)) {
            td_set_message(error,
                           dimensions ? "the name '%.60s' has more or fewer numbers than the others"
                                      : "the name '%.60s' is not numbers such as 13,2",
                           td_state_label(env, state).text);
            return no_coordinates(env, error->message, error);
        }
        for (size_t d = 0; d < dimensions; d++) {
            if (!isfinite(point[d]))
                return td_fail(error, "%s gives state '%s' the coordinate %g; it must be finite",
                               env->name, td_state_label(env, state).text, point[d]);
            seen[d] = *points
                          ? (td_range){fmin(seen[d].low, point[d]), fmax(seen[d].high, point[d])}
                          : (td_range){point[d], point[d]};
        }
        if (!*points) ALLOCATE(arena, *points, model->states * dimensions);
        space->dimensions = dimensions;
        memcpy(*points + state * dimensions, point, dimensions * sizeof *point);
    }
    bool varies = false;
    for (size_t d = 0; d < space->dimensions; d++) {
        if (!(space->ranges[d].high > space->ranges[d].low)) space->ranges[d] = seen[d];
        varies |= space->ranges[d].high > space->ranges[d].low;
    }
    return varies ? TD_OK : no_coordinates(env, "its states all lie at one point", error);
}
