/* Jack's car rental (Example 4.2). A state is the cars at two lots in the evening, and an action
 * moves cars from the first to the second overnight. Requests come first, and then returns. */
#include "env/builtin.h"

#include <math.h>

enum { LOTS = 2, MOST_CARS = 30, FREE_PARKING = 10, RENT = 10, MOVING_COST = 2 };

static const double REQUESTS[LOTS] = {3, 4}, RETURNS[LOTS] = {3, 2};

/* How a lot's day ends: the chance of so many cars, and the mean income on such days. */
typedef struct {
    double chance, income;
} evening;

typedef struct {
    int cars, moves, shuttle;
    double parking;
    evening evenings[LOTS][MOST_CARS + 1][MOST_CARS + 1]; /* by the cars at dawn, and at dusk */
} business;

/* The chance of a Poisson number, where any above `most` counts as that. */
static double capped_poisson(double mean, int count, int most) {
    double chance = exp(-mean), sum = 0;
    for (int k = 1; k <= count; k++) chance *= mean / k;
    for (int k = count + 1; count == most && sum + chance > sum; chance *= mean / k++)
        sum += chance;
    return count == most ? sum : chance;
}

static void list_evenings(int lot, int at_dawn, int most, evening *evenings) {
    for (int rented = 0; rented <= at_dawn; rented++)
        for (int left = at_dawn - rented, returned = 0; left + returned <= most; returned++) {
            const double chance = capped_poisson(REQUESTS[lot], rented, at_dawn) *
                                  capped_poisson(RETURNS[lot], returned, most - left);
            evenings[left + returned].chance += chance;
            evenings[left + returned].income += chance * RENT * rented;
        }
    for (int cars = 0; cars <= most; cars++) evenings[cars].income /= evenings[cars].chance;
}

static int cars_at(const business *b, size_t state, int lot) {
    return lot ? (int)state % (b->cars + 1) : (int)state / (b->cars + 1);
}

static int cars_moved(const business *b, size_t action) { return (int)action - b->moves; }

static void outcomes(void *data, size_t state, size_t action, td_list *list) {
    const business *b = data;
    const int moved = cars_moved(b, action);
    double cost = MOVING_COST * (moved > 0 ? fmax(moved - b->shuttle, 0) : -moved);
    const evening *ends[LOTS];
    for (int lot = 0; lot < LOTS; lot++) {
        const int cars = cars_at(b, state, lot) + (lot ? moved : -moved);
        if (cars < 0) return;
        ends[lot] = b->evenings[lot][cars < b->cars ? cars : b->cars];
        if (cars > FREE_PARKING) cost += b->parking;
    }
    size_t next = 0;
    for (const evening *first = ends[0]; first <= ends[0] + b->cars; first++)
        for (const evening *second = ends[1]; second <= ends[1] + b->cars; second++)
            td_add_outcome(list, (td_outcome){next++, first->income + second->income - cost,
                                              .probability = first->chance * second->chance});
}

static double move_none(void *data, size_t state, size_t action) {
    return cars_moved(data, action) == 0;
}

static void state_name(void *data, size_t state, char *text) {
    snprintf(text, TD_NAME_SIZE, "%d,%d", cars_at(data, state, 0), cars_at(data, state, 1));
}

static void action_name(void *data, size_t state, size_t action, char *text) {
    snprintf(text, TD_NAME_SIZE, "%d", cars_moved(data, action));
}

static td_status open_carrental(const td_argument *arguments, td_env *env, td_error *error) {
    static const char *const lots[] = {"cars at the first lot", "cars at the second lot"};
    business b = {(int)arguments[0].number, (int)arguments[1].number, (int)arguments[2].number,
                  .parking = arguments[3].number};
    for (int lot = 0; lot < LOTS; lot++)
        for (int cars = 0; cars <= b.cars; cars++)
            list_evenings(lot, cars, b.cars, b.evenings[lot][cars]);
    *env = (td_env){.states = (size_t)(b.cars + 1) * (size_t)(b.cars + 1),
                    .actions = 2 * (size_t)b.moves + 1,
                    .gamma = 0.9,
                    .outcomes = outcomes,
                    .start_weight = td_start_anywhere,
                    .state_name = state_name,
                    .action_name = action_name,
                    .policy = move_none,
                    .coordinate_names = lots};
    return td_keep_data(env, &b, sizeof b, error);
}

const td_env_type td_carrental = {
    TD_INTERFACE, "carrental", "two lots of rental cars; gamma 0.9 (Example 4.2)",
    (const td_parameter[]){
        {"cars", TD_WHOLE, "20", "the most that a lot holds", 1, MOST_CARS},
        {"moves", TD_WHOLE, "5", "the most that move in a night, at 2 each", 0, 10},
        {"shuttle", TD_WHOLE, "0", "cars that move to the second lot free (Exercise 4.7: 1)", 0,
         10},
        {"parking", TD_REAL, "0", "for a lot with over 10 cars at night (Exercise 4.7: 4)", 0, 1e6},
        {0}},
    open_carrental};
