"""What one would run in place of `solve`, from the same CSV to the same values.

    micromamba create -p ENV -c conda-forge python numpy scipy polars quantecon scikit-umfpack
    python solve_peer.py make FOLDER                 # writes the four models, 380 MB
    python solve_peer.py quantecon FILE GAMMA        # or umfpack; prints the mean value
"""
import sys

import numpy as np


def make(folder):
    import polars as pl

    rng = np.random.default_rng(1)

    def table(name, successors, chances, rewards):
        states, actions, outcomes = successors.shape
        pl.DataFrame(dict(state=np.repeat(np.arange(states), actions * outcomes),
                          action=np.tile(np.repeat(np.arange(actions), outcomes), states),
                          next_state=successors.ravel(),
                          probability=np.broadcast_to(chances, successors.shape).ravel(),
                          reward=np.repeat(rewards.ravel(), outcomes))).write_csv(f"{folder}/{name}.csv")

    for name, shape in ("garnet", (200_000, 4)), ("chain", (1_000_000, 1)):
        cuts = np.sort(rng.integers(0, 1020, (*shape, 4)), 2) + np.arange(1, 5)
        table(name, np.sort(rng.integers(0, shape[0] - 4, (*shape, 5)), 2) + np.arange(5),
              np.diff(cuts, axis=2, prepend=0, append=1024) / 1024, rng.integers(0, 1000, shape) / 1000)

    def torus(n):
        y, x = np.divmod(np.arange(n * n), n)
        around = [(y - 1) % n * n + x, y * n + (x + 1) % n, (y + 1) % n * n + x, y * n + (x - 1) % n]
        return np.stack(around, 1), -rng.integers(1, 1000, (n * n, 1)) / 1000

    around, cost = torus(300)
    table("grid", np.stack([around[:, [a, (a + 1) % 4, (a + 3) % 4]] for a in range(4)], 1),
          [.75, .125, .125], np.repeat(cost, 4, 1))
    around, cost = torus(700)
    table("lattice", around[:, None, :], .25, cost)


def read_table(path):
    import polars as pl
    import scipy.sparse as sparse

    state, action, successor, chance, reward = (column.to_numpy() for column in pl.read_csv(path))
    states, actions = state.max() + 1, action.max() + 1
    pair = state * actions + action
    moves = sparse.csr_matrix((chance, (pair, successor)), (states * actions, states))
    return moves, np.bincount(pair, chance * reward), states, actions


def quantecon(path, gamma):
    from quantecon.markov import DiscreteDP

    moves, rewards, states, actions = read_table(path)
    model = DiscreteDP(rewards, moves, gamma, np.repeat(np.arange(states), actions), np.tile(np.arange(actions), states))
    return model.solve("mpi", epsilon=1e-9 * abs(rewards).mean() / (1 - gamma), max_iter=10**6).v


def umfpack(path, gamma):
    import scipy.sparse as sparse
    from scikits.umfpack import spsolve

    moves, rewards, states, _ = read_table(path)
    return spsolve((sparse.identity(states) - gamma * moves).tocsc(), rewards)


if sys.argv[1] == "make":
    make(sys.argv[2])
else:
    peer = dict(quantecon=quantecon, umfpack=umfpack)[sys.argv[1]]
    print(f"{peer(sys.argv[2], float(sys.argv[3])).mean():.8g}")
