/* Every method, for one setting in one run. */
#include "values/lanes/one.h"

#include "drive/kernels/steps.h"

const td_steps_kernels td_one_lane_kernels = STEPS_KERNELS;

#define DEFINE_STEP_KERNEL(id)                                                                     \
    __attribute__((noinline)) static double any_step_##id(                                         \
        td_weights *ws, td_step s, const td_ratio *ratio, const td_successors *next,               \
        const td_parameters *p) {                                                                  \
        return learn_##id(ws, 0, &(td_steps){&s, 1, p->gamma, next, ratio}, p);                    \
    }                                                                                              \
    static double step_##id(td_weights *ws, td_step s, const td_ratio *ratio,                      \
                            const td_successors *next, const td_parameters *p) {                   \
        if (id##_type.off_policy == TD_NEEDS_RATIOS || !ws->is_plain || ws->tracks_error)          \
            return any_step_##id(ws, s, ratio, next, p);                                           \
        return learn_plain_steps(ws, 0, (td_steps){&s, 1, p->gamma, next, NULL}, *p,               \
                                 form_of(&id##_type, id, (known){.is_plain = true}));              \
    }
TD_METHODS(DEFINE_STEP_KERNEL)

#define STEP_KERNEL_ROW(id) step_##id,
td_step_kernel *const td_step_kernels[] = {TD_METHODS(STEP_KERNEL_ROW)};
