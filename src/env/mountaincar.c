/* The mountain car of Example 10.1. A state is its position and its velocity. */
#include "env/builtin.h"

#include <math.h>

enum { POSITION, VELOCITY };
static const double LEFT_WALL = -1.2, GOAL = 0.5, TOP_SPEED = 0.07;

static void start(void *data, double *car, td_rng *rng) {
    car[POSITION] = -0.6 + 0.2 * td_random_unit(rng);
}

static td_ending step(void *data, double *car, size_t action, td_rng *rng, double *reward) {
    const double throttle = (int)action - 1,
                 pushed = car[VELOCITY] + 0.001 * throttle - 0.0025 * cos(3 * car[POSITION]);
    const double velocity = pushed < -TOP_SPEED  ? -TOP_SPEED
                            : pushed > TOP_SPEED ? TOP_SPEED
                                                 : pushed,
                 position = car[POSITION] + velocity;
    car[POSITION] = position > LEFT_WALL ? position : LEFT_WALL;
    car[VELOCITY] = position > LEFT_WALL ? velocity : 0;
    *reward = -1;
    return position >= GOAL ? TD_TERMINATED : TD_RUNNING;
}

/* Full throttle the way that the car is going, which swings it higher each time. */
static double swing(void *data, const double *car, size_t action) {
    return action == (car[VELOCITY] < 0 ? 0 : 2);
}

static void action_name(void *data, size_t state, size_t action, char *text) {
    snprintf(text, TD_NAME_SIZE, "%s", (const char *[]){"reverse", "coast", "forward"}[action]);
}

static td_status open_car(const td_argument *arguments, td_env *env, td_error *error) {
    static const char *const parts[] = {"position", "velocity"};
    *env = (td_env){.coordinate_names = parts,
                    .actions = 3,
                    .thread_safe = true,
                    .action_name = action_name,
                    .space = {2,
                              {{LEFT_WALL, GOAL}, {-TOP_SPEED, TOP_SPEED}},
                              .start = start,
                              .step = step,
                              .policy = swing},
                    .basis = "tiles:8x8"};
    return TD_OK;
}

const td_env_type td_mountaincar = {TD_INTERFACE, "mountaincar",
                                    "a weak car in a valley, with continuous states (Example 10.1)",
                                    NULL, open_car};
