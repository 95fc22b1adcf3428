# Logs that invite a wrong reading. Each answer is worked by hand.
. "$(dirname "$0")/lib.sh"

put() { tr ' ' '\n' <<<"$2" >"$1"; }

# Numbered episodes with no flags end in the states that are never left, even if one is unfinished.
put walk.csv 'episode,state,reward,next_state 1,4,0,5 1,5,0,6 1,6,1,7 2,4,0,3 2,3,0,2 2,2,0,1 3,4,0,5'
near "$(tdpredict fit walk.csv --gamma 0.9 --exact randomwalk --report values | column 2)" '0 0 0.54 0.9 1'
near "$(tdpredict fit walk.csv --init 0.5 --alpha 0.1 | column 2)" '0.45 0.5 0.5 0.5 0.55'

put mixed.csv 'episode,state,reward 1,A,0 2,A,0 1,B,1 2,B,1'
refused 1 "line 4: the episode comes back" fit mixed.csv
put joined.csv 'episode,state,reward,done 1,A,0,1 2,A,3,1 1,A,3,1'
near "$(tdpredict fit joined.csv | column 2)" 2

put none.csv 'state,reward,next_state mild,1,none none,5,mild'
refused 1 'rename the state' fit none.csv --gamma 0.9
put hash.csv 'state,reward,next_state,done A,1,#,0 #,5,B,0 B,1,T,1'
refused 1 'a comment or a row' fit hash.csv
put previous.csv 'r_t,s_t,s_t-1,done 1,B,A,0 1,C,B,1'
near "$(tdpredict fit previous.csv --column state=s_t --column reward=r_t --column ignore=s_t-1 | column 2)" '2 1'

# States named like headings, and a title made of them.
put letters.txt 'S,1,R,0 R,2'
near "$(tdpredict fit letters.txt | column 2)" '2 1'
printf 'Reward by state\nstate,reward,done\nA,4,1\n' >titled.csv
near "$(tdpredict fit titled.csv | column 2)" 4

# A comment is the header only if the rows fit it.
printf '# state, reward, ...\nA,2,B,1\n' >commented.txt
near "$(tdpredict fit commented.txt | column 2)" '3 1'
printf '# state action reward\n2\n2\n0.5\n0 0 1\n1 0 2\n0\n' >commented.txt
near "$(tdpredict fit commented.txt | column 2)" '2.6666667 3.3333333'

# Only Q-learning can use the last row, wherever it stands in the list.
put actions.csv 'state,action,reward,next_state,done A,x,0,B,0 B,x,1,end,1 A,y,0,B,0'
near "$(tdpredict fit actions.csv --method sarsa,q-learning --alpha 0.5 | column 4)" '0 0.25 0.5'
# When A is learnt, B has shown only y, which is worth 4. SARSA already knows of z.
put later.csv 'state,action,reward,next_state,done B,y,0,end,1 A,x,0,B,0 B,z,0,end,1'
near "$(tdpredict fit later.csv --method sarsa,q-learning --alpha 0.5 --init 8 | column 4)" '4 4 6'
refused 2 'run it apart' fit actions.csv --method sarsa,q-learning --alpha 0.5 --exact cliff

# A table reads endings as a log does.
put cut.csv 'state,next_state,reward,done,truncated A,B,1,0,0 B,C,1,1,1 C,T,5,1,0'
near "$(tdpredict solve cut.csv | column 2)" '7 6 5'
