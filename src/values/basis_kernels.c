/* A basis at one point. */
#include "base/simd.h"
#include "values/basis.h"

#include <math.h>

/* A point on the edge between two tiles is in the lower one, whichever way it was rounded. So ten
 * tiles on the range 0 to 100 put the whole numbers 1 to 10 in the first. */
static const double BELOW_EDGE = 1 - 1e-12;

INLINE double within_range(const td_axis *axis, double x, double most) {
    const double u = (x - axis->low) * (axis->scale * most), above = u > 0 ? u : 0;
    return above < most ? above : most;
}

typedef int32_t eight __attribute__((vector_size(32), aligned(4)));

void VARIANT(td_find_tiles)(const td_basis *basis, const double *point, uint32_t *indices,
                            double *values, double *work) {
    const size_t tilings = basis->active;
    for (size_t t = 0; t < tilings; t += 8) {
        eight found = *(const eight *)(basis->origins + t);
        for (size_t d = 0; d < basis->dimensions; d++) {
            const td_axis *axis = &basis->axes[d];
            const double u = within_range(axis, point[d], BELOW_EDGE);
            const int32_t tile = (int32_t)(u * axis->count), stride = (int32_t)axis->stride,
                          part = (int32_t)(u * axis->parts) - tile * (int32_t)tilings;
            found += tile * stride + (~(*(const eight *)(axis->edges + t) > part) & stride);
        }
        if (t + 8 <= tilings) *(eight *)(indices + t) = found;
        for (size_t i = t; t + 8 > tilings && i < tilings; i++) indices[i] = (uint32_t)found[i - t];
    }
}

/* Both bases are products of powers, one for each coordinate u: of u itself (9.17), or of
 * exp(i pi u), where the real part of the product is cos(pi c . u) (9.18). */
void VARIANT(td_multiply_powers)(const td_basis *basis, const double *point, uint32_t *indices,
                                 double *restrict real, double *restrict imaginary) {
    size_t size = 1;
    *real = 1;
    *imaginary = 0;
    for (size_t d = basis->dimensions; d-- > 0; size *= (size_t)basis->axes[d].count) {
        const double u = within_range(&basis->axes[d], point[d], 1);
        const double a = basis->kind == TD_FOURIER ? cos(M_PI * u) : u,
                     b = basis->kind == TD_FOURIER ? sin(M_PI * u) : 0;
        for (size_t i = size; i < size * (size_t)basis->axes[d].count; i++) {
            real[i] = a * real[i - size] - b * imaginary[i - size];
            imaginary[i] = a * imaginary[i - size] + b * real[i - size];
        }
    }
    for (uint32_t i = 0, active = (uint32_t)basis->active, stride = (uint32_t)basis->stride;
         i < active; i++)
        indices[i] = i * stride;
}
