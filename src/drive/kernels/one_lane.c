/* Every method, for one setting in one run. */
#include "values/lanes/one.h"

#include "drive/kernels/steps.h"

const td_steps_kernels td_one_lane_kernels = STEPS_KERNELS;

/* A step in a plain table or on binary features is so short that it gets a kernel of its own, which
 * does not pay for choosing among the other kinds of weights. */
#define DEFINE_STEP_KERNELS(id, public_name)                                                       \
    __attribute__((noinline)) static double any_step_##id(                                         \
        td_weights *ws, td_step s, const td_ratio *ratio, const td_successors *next,               \
        const td_parameters *p) {                                                                  \
        return learn_##id(ws, 0, &(td_steps){&s, 1, p->gamma, next, ratio}, p);                    \
    }                                                                                              \
    static double plain_step_##id(td_weights *ws, td_step s, const td_ratio *ratio,                \
                                  const td_successors *next, const td_parameters *p) {             \
        if (id##_type.off_policy == TD_NEEDS_RATIOS) return any_step_##id(ws, s, ratio, next, p);  \
        return learn_plain_steps(ws, 0, (td_steps){&s, 1, p->gamma, next, NULL}, *p,               \
                                 form_of(&id##_type, id, (known){.is_plain = true}));              \
    }                                                                                              \
    static double binary_step_##id(td_weights *ws, td_step s, const td_ratio *ratio,               \
                                   const td_successors *next, const td_parameters *p) {            \
        if (id##_type.target > TD_NEXT_ACTIONS || ws->shape.features->has_sizes)                   \
            return any_step_##id(ws, s, ratio, next, p);                                           \
        return learn_general_steps(                                                                \
            ws, 0, (td_steps){&s, 1, p->gamma, next, ratio}, *p,                                   \
            form_of(&id##_type, id, (known){.has_features = true, .is_binary = true}));            \
    }
TD_METHODS(DEFINE_STEP_KERNELS)

#define STEP_KERNEL_ROW(id, public_name) {any_step_##id, plain_step_##id, binary_step_##id},

td_step_kernel *td_step_kernel_for(const td_method_type *method, const td_weights *ws) {
    static const struct {
        td_step_kernel *any, *plain, *binary;
    } kernels[] = {TD_METHODS(STEP_KERNEL_ROW)};
    if (ws->is_plain && !ws->tracks_error) return kernels[method->number].plain;
    return has_simple_features(ws) ? kernels[method->number].binary : kernels[method->number].any;
}
