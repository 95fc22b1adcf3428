#include "values/basis.h"

#include "base/number.h"
#include "base/simd.h"

#include <math.h>
#include <strings.h>

static const char *const KINDS[] = {"tiles", "fourier", "polynomial"};
static const char *const FORMS[] = {"tiles:TILINGSxTILES, like tiles:8x8",
                                    "fourier:ORDER, like fourier:5",
                                    "polynomial:ORDER, like polynomial:3"};

static size_t find_kind(const char *text) {
    size_t kind = 0;
    const size_t length = strcspn(text, ":");
    while (kind < COUNT_OF(KINDS) &&
           (length != strlen(KINDS[kind]) || strncasecmp(text, KINDS[kind], length) != 0))
        kind++;
    return kind;
}

bool td_names_basis(const char *text) { return find_kind(text) < COUNT_OF(KINDS); }

typedef VECTOR(double) sizes;

static td_status read_sizes(td_arena *arena, const char *text, td_basis *basis, sizes *list,
                            td_error *error) {
    char *rest = td_format(arena, "%s", text);
    NEED(rest);
    const bool is_tiles = basis->kind == TD_TILES;
    bool is_right = strsep(&rest, ":") && rest;
    while (rest && is_right) {
        double size = 0;
        is_right = td_read_typed_number(strsep(&rest, "xX"), &size) && size >= is_tiles &&
                   size == floor(size);
        PUSH(arena, *list, size);
    }
    REFUSE_IF(!is_right || is_tiles != (list->count > 1), "--basis: cannot read '%.60s'; write %s",
              text, FORMS[basis->kind]);
    REFUSE_IF(list->count > 2 && list->count != 1 + basis->dimensions,
              "--basis %.60s has tiles for %zu coordinates, and the states have %zu; give one "
              "number of tiles, or one for each",
              text, list->count - 1, basis->dimensions);
    return TD_OK;
}

/* Tiling t is moved by t (1, 3, 5 ...) parts of a tile, as Section 9.5.4 advises. */
static td_status lay_tilings(td_arena *arena, td_basis *basis, td_error *error) {
    const size_t tilings = basis->active;
    uint32_t *origins = NULL;
    ALLOCATE(arena, origins, tilings + TD_BASIS_SLACK);
    for (size_t t = 0; t < tilings; t++)
        origins[t] = (uint32_t)(t * (basis->width / tilings) * basis->stride);
    basis->origins = origins;
    for (size_t d = 0; d < basis->dimensions; d++) {
        int32_t *edges = NULL;
        ALLOCATE(arena, edges, tilings + TD_BASIS_SLACK);
        for (size_t t = 0; t < tilings; t++)
            edges[t] = (int32_t)(tilings - t * (2 * d + 1) % tilings);
        basis->axes[d].edges = edges;
    }
    return TD_OK;
}

td_status td_make_basis(td_arena *arena, const char *text, const td_space *space, size_t actions,
                        td_basis *basis, td_error *error) {
    *basis = (td_basis){(td_basis_kind)find_kind(text), space->dimensions, .stride = actions};
    sizes list = {0};
    TRY(read_sizes(arena, text, basis, &list, error));
    const bool is_tiles = basis->kind == TD_TILES;
    const double tilings = is_tiles ? list.items[0] : 1;
    double size = 1; /* of one tiling, in the coordinates so far; the last varies fastest */
    for (size_t d = basis->dimensions; d-- > 0;) {
        const td_range range = space->ranges[d];
        const bool varies = range.high > range.low;
        const double count = !varies    ? 1
                             : is_tiles ? list.items[list.count > 2 ? 1 + d : 1]
                                        : list.items[0] + 1;
        const double stride = size * (double)actions;
        size *= count + (varies && tilings > 1); /* a tiling that is moved needs one more tile */
        REFUSE_IF(
            size * tilings * (double)actions > TD_MAX_BASIS_WEIGHTS,
            "--basis %.60s would have more than %d weights on %zu coordinate%s; use a smaller "
            "one",
            text, TD_MAX_BASIS_WEIGHTS, basis->dimensions, basis->dimensions > 1 ? "s" : "");
        basis->axes[d] = (td_axis){range.low, varies ? 1 / (range.high - range.low) : 0, count,
                                   .stride = (uint32_t)stride, .parts = count * tilings};
    }
    basis->width = (size_t)(size * tilings);
    basis->active = is_tiles ? (size_t)tilings : basis->width;
    basis->evaluate = is_tiles ? FASTEST(td_find_tiles) : FASTEST(td_multiply_powers);
    return is_tiles ? lay_tilings(arena, basis, error) : TD_OK;
}
