/* Every method, for one output of a network. */
#include "values/outputs.h"

#include "every_method.h"

#include "drive/kernels/successors.h"

#define DEFINE_KERNEL(id, public_name)                                                             \
    static double learn_##id(double here, double next, double reward, double gamma,                \
                             const td_successors *given, const td_parameters *p) {                 \
        if (!id##_type.on_networks) return NAN;                                                    \
        values w = {.outputs = {here, next}, .memory = NAN};                                       \
        step s = {HERE, NEXT, reward, gamma, .rho = 1};                                            \
        successors room;                                                                           \
        find_successors(&s, &id##_type, given, &room);                                             \
        td_parameters of_output = *p;                                                              \
        of_output.gamma = gamma;                                                                   \
        id(&w, s, 1, of_output);                                                                   \
        return w.error;                                                                            \
    }
TD_METHODS(DEFINE_KERNEL)

#define KERNEL_ROW(id, public_name) learn_##id,
td_output_kernel *const td_output_kernels[] = {TD_METHODS(KERNEL_ROW)};
