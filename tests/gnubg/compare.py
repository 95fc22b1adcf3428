"""Runs inside GNU Backgammon: holds the output of list_plays to its legal moves."""
import os

import gnubg


def after(board, move):
    """The position ID once a move such as '13/7*/5 6/off(2)' is made, with the other side on roll."""
    other, own = list(board[0]), list(board[1])
    for word in move.split():
        path, _, times = word.replace("*", "").rstrip(")").partition("(")
        points = [{"bar": 25, "off": 0}.get(p) if p in ("bar", "off") else int(p) for p in path.split("/")]
        own[points[0] - 1] -= int(times or 1)
        if points[-1]:
            own[points[-1] - 1] += int(times or 1)
        for point in filter(None, points[1:]):
            other[24] += other[24 - point]
            other[24 - point] = 0
    return gnubg.positionid((own, other))


for command in ("player 0 human", "player 1 human", "automatic roll off", "automatic move off",
                "automatic game off", "display off", "evaluation chequerplay evaluation plies 0"):
    gnubg.command("set " + command)
gnubg.command("new game")
agreed = 0
with open(os.environ["PLAYS"]) as lines, open(os.environ["VERDICT"], "w") as verdict:
    for line in lines:
        position, high, low, *ours = line.split()
        gnubg.command("set board " + position)
        gnubg.command(f"set dice {high} {low}")
        board = gnubg.board()
        hints = (gnubg.hint(4000) or {}).get("hint", [])
        theirs = [after(board, hint["move"]) for hint in hints] or [after(board, "")]
        if sorted(ours) == sorted(theirs):
            agreed += 1
        else:
            print("differ:", position, high, low, set(ours) ^ set(theirs), file=verdict)
    print(agreed, "positions agree", file=verdict)
