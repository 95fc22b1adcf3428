"""Drives the shared library with ctypes: TDC learns Baird's counterexample from feature vectors.

    python3 linear.py PATH/libtdpredict.so
"""
import ctypes
import itertools
import sys
from ctypes import POINTER, Structure, byref, c_bool, c_double, c_int, c_size_t, c_void_p


def struct(**fields):
    return type("Struct", (Structure,), {"_fields_": list(fields.items())})


# As in tdpredict/learner.h.
TD_TDC = 9
Alpha = struct(size=c_double, averages=c_bool, prior=c_double, numerator=c_double, power=c_double)
Setting = struct(method=c_int, alpha=Alpha, lambda_=c_double, trace=c_int, n_step=c_size_t,
                 update=c_int, epsilon=c_double, eta=c_double, has_followon=c_bool,
                 followon=c_double, sampling=c_int)
Feature = struct(index=c_size_t, value=c_double)
Vector = struct(items=POINTER(Feature), count=c_size_t)
Transition = struct(x=Vector, reward=c_double, next=Vector, ending=c_int, probability=c_double)

library = ctypes.CDLL(sys.argv[1])


def call(name, *arguments):
    error = ctypes.create_string_buffer(512)
    if getattr(library, name)(*arguments, error):
        sys.exit(error.value.decode())


def features(state):
    own, shared = (1, 2) if state == 6 else (2, 1)
    return Vector((Feature * 2)((state, own), (7, shared)), 2)


setting = Setting(method=TD_TDC, alpha=Alpha(0.005), eta=10)
weights = (c_double * 8)(1, 1, 1, 1, 1, 1, 10, 1)
learner = c_void_p()
call("td_learner_create_linear", byref(setting), c_size_t(8), c_double(0.99), weights, byref(learner))

# The behavior goes to each state equally often. The target goes to the last: a ratio of 7.
for state, after in 200 * list(itertools.product(range(7), repeat=2)):
    step = Transition(x=features(state), next=features(after))
    call("td_learner_feed_features", learner, byref(step), c_double(7 if after == 6 else 0))

value = c_double()
call("td_learner_value_of", learner, features(6), byref(value))
call("td_learner_save", learner, b"baird.td")
library.td_learner_free(learner)
print(f"{value.value:.6f}")
