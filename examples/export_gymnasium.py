"""Writes a Gymnasium toy-text environment as a transition table.

    python3 export_gymnasium.py FrozenLake-v1 > lake.csv
    tdpredict solve lake.csv --set start=0 --optimal --gamma 0.99
"""
import sys

import gymnasium

print("state,action,probability,next_state,reward,terminated")
for state, actions in gymnasium.make(sys.argv[1]).unwrapped.P.items():
    for action, outcomes in actions.items():
        for outcome in outcomes:
            print(state, action, *outcome, sep=",")
