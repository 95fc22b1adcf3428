/* A plug-in with continuous states: a cart that should come to rest in the middle of its track.
 *
 *     cc -shared -fPIC $(pkg-config --cflags tdpredict) cart.c -o cart.so
 *     tdpredict control ./cart.so --lambda 0.9 --measure length
 */
#include <tdpredict/env.h>

enum { POSITION, VELOCITY };

static void start(void *data, double *cart, td_rng *rng) {
    cart[POSITION] = 2 * td_random_unit(rng) - 1;
}

/* Actions 0, 1 and 2 push left, not at all, and right. The cart stops at either end. */
static td_ending step(void *data, double *cart, size_t action, td_rng *rng, double *reward) {
    cart[VELOCITY] = 0.9 * cart[VELOCITY] + 0.02 * ((double)action - 1);
    cart[POSITION] += cart[VELOCITY];
    if (cart[POSITION] * cart[POSITION] > 1) {
        cart[POSITION] = cart[POSITION] > 0 ? 1 : -1;
        cart[VELOCITY] = 0;
    }
    *reward = -1;
    const double distance = cart[POSITION] * cart[POSITION] + 25 * cart[VELOCITY] * cart[VELOCITY];
    return distance < 0.02 ? TD_TERMINATED : TD_RUNNING;
}

static td_status open_cart(const td_argument *arguments, td_env *env, td_error *error) {
    *env = (td_env){
        .actions = 3,
        .thread_safe = true,
        .space = {.dimensions = 2, .ranges = {{-1, 1}, {-0.2, 0.2}}, .start = start, .step = step},
        .basis = "tiles:8x6"};
    return TD_OK;
}

const td_env_type tdpredict_plugin = {TD_INTERFACE, "cart", "bring a cart to rest", NULL,
                                      open_cart};
