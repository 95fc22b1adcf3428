"""Writes a Gymnasium toy-text environment as a transition table, with its start distribution.

    python3 export_gymnasium.py FrozenLake-v1 > lake.csv
    tdpredict solve lake.csv --optimal --gamma 0.99
"""
import sys

import gymnasium

env = gymnasium.make(sys.argv[1]).unwrapped
print("state,action,probability,next_state,reward,terminated,start")
for state, actions in env.P.items():
    for action, outcomes in actions.items():
        for outcome in outcomes:
            print(state, action, *outcome, env.initial_state_distrib[state], sep=",")
