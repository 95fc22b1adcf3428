/* Features of a point: tile coding, and the Fourier and polynomial bases. Section 9.5. */
#ifndef TD_VALUES_BASIS_H
#define TD_VALUES_BASIS_H

#include "values/features.h"

enum { TD_MAX_BASIS_WEIGHTS = 20000000, TD_BASIS_SLACK = 7 /* tilings are read eight at a time */ };

typedef enum { TD_TILES, TD_FOURIER, TD_POLYNOMIAL } td_basis_kind;

/* A basis along one coordinate. */
typedef struct {
    double low, scale; /* these take the range to 0 .. 1 */
    double count;      /* of tiles across the range, or of powers */
    double parts;      /* across the range, where each tile has a part for each tiling */
    uint32_t stride;   /* from one tile's index to the next's */
    const int32_t
        *edges; /* [tilings], the part of a tile at which each tiling's next tile begins */
} td_axis;

typedef struct td_basis td_basis;

/* Writes the indices and values of the `active` features. Tiles leave the values alone, as they are
 * all 1. `work` has room for as many numbers. */
typedef void td_basis_kernel(const td_basis *basis, const double *point, uint32_t *indices,
                             double *values, double *work);
td_basis_kernel td_find_tiles_portable, td_find_tiles_avx2, td_multiply_powers_portable,
    td_multiply_powers_avx2;

struct td_basis {
    td_basis_kind kind;
    size_t dimensions;
    td_axis axes[TD_MAX_DIMENSIONS];
    size_t width, active;    /* features in all, and at one point */
    size_t stride;           /* between features, as in td_features */
    const uint32_t *origins; /* [tilings], the index of each tiling's first tile */
    td_basis_kernel *evaluate;
};

/* Whether the text names one of these bases, rightly or not. */
bool td_names_basis(const char *text);
/* Reads tiles:TILINGSxTILES, fourier:ORDER or polynomial:ORDER. Each feature has a weight for each
 * of the `actions`, and those are neighbours. */
td_status td_make_basis(td_arena *arena, const char *text, const td_space *space, size_t actions,
                        td_basis *basis, td_error *error);

#endif
