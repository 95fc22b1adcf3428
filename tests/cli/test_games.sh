# Tic-tac-toe, backgammon, their opponents, and looking ahead.
. "$(dirname "$0")/lib.sh"

tdpredict control tictactoe --method q-learning --alpha 1 --epsilon 1 --episodes 300000 --save xo.td >/dev/null
near "$(tdpredict play tictactoe --load xo.td --episodes 2000 | column 5)" 0
near "$(tdpredict play tictactoe --load xo.td --opponent xo.td | column 4)" 0
{ echo hint && echo 0 && for _ in 1 2 3 4; do seq 9; done; } | tdpredict play tictactoe --load xo.td --opponent human >result 2>talk
holds grep -q "'0' is not a legal move" talk
holds grep -q 'Game over' talk
near "$(column 5 <result)" 0

tdpredict control backgammon --hidden 20 --set inputs=expert --lambda 0.7 --episodes 4000 --measure length --save expert.td >/dev/null
tdpredict control backgammon --hidden 8 --episodes 1 --measure length --save weak.td >/dev/null
near "$(tdpredict play backgammon --load weak.td --opponent expert.td | column 4)" 0 0.2
tdpredict play backgammon --load expert.td --set dice=31 --report choices --max-steps 1 >plays.csv
equal "$(wc -l <plays.csv) $(column 5 '/8\/5 6\/5/' <plays.csv) $(column 7 'NR == 2' <plays.csv)" '17 sGfwATDgc/ABMA 1'
printf '24/1\nhint\n6/5 8/5\nquit\n' | tdpredict play backgammon --load expert.td --set dice=31 --opponent human --episodes 2 2>talk >/dev/null
holds grep -q "'24/1' is not a legal move" talk
holds grep -q 'Position .*sGfw\|The other side plays' talk
seq 244 >weights.txt
near "$(tdpredict play backgammon --opponent pubeval:weights.txt --episodes 4 | column 1)" 4
refused 1 "not pubeval's weights" play backgammon --opponent pubeval:plays.csv
refused 1 'apt install gnubg' play backgammon --opponent "gnubg:$PWD/missing"
refused 1 'gnubg died' play backgammon --opponent gnubg:/bin/false
# An opponent that never ends by itself dies with us, even when we are killed.
printf '#!/bin/sh\nexec >"%s/alive"\npwd\nexec sleep 60\n' "$PWD" >endless
chmod +x endless && mkfifo alive
tdpredict play backgammon --opponent "gnubg:$PWD/endless" --threads 1 &
{ read -r folder && kill -KILL $! && holds timeout 10 cat && rm "$folder/commands" && rmdir "$folder"; } <alive
wait $! 2>/dev/null

# Looking to the end of the game is perfect play, whatever has been learnt.
tdpredict control tictactoe --episodes 1 --save blank.td >/dev/null
near "$(tdpredict play tictactoe --load blank.td --ply 8 --opponent xo.td --episodes 4 | column 4,\$5)" '0 0'
near "$(tdpredict play tictactoe --load blank.td --ply 8 --report choices --max-steps 1 | column 6)" '0 0 0 0 0 0 0 0 0'

# One ply on, a play is worth the mean, over the 36 rolls, of what the best reply leaves.
rank() { tdpredict play backgammon --load expert.td --report choices --max-steps 1 "$@"; }
rank --set dice=31 --ply 1 >deep.csv
for dice in {1..6}{1..6}; do
    rank --set "position=$(column 5 'NR == 2' <deep.csv)" --set "dice=$dice" | column 6 'NR == 2'
done >replies
near "$(column 6 'NR == 2' <deep.csv)" "$(awk '{ sum -= $1 } END { printf "%.9f", sum / 36 }' replies)" 1e-5
equal "$(rank --set dice=31 --ply 1 --threads 1)" "$(<deep.csv)"
match=(play backgammon --load expert.td --ply 1 --episodes 6)
equal "$(tdpredict "${match[@]}" --threads 1)" "$(tdpredict "${match[@]}" --threads 3)"
refused 2 'use a smaller one' play backgammon --load expert.td --ply 9
refused 2 ply play cliff --ply 1

# The master's rewards tell a backgammon from a gammon: here the last checker comes off, and the
# other side has one on the bar and none off.
for inputs in expert master; do
    tdpredict control backgammon --hidden 8 --set inputs=$inputs --episodes 1 --measure length --save $inputs-1.td >/dev/null
    tdpredict play backgammon --load $inputs-1.td --set position=4P8HAEABAAAAAA --set dice=21 --report choices --max-steps 1 | column 6
done >wins
near "$(<wins)" '2 3'
