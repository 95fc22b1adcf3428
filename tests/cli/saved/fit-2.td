tdpredict-learner 2
problem day1.csv
fingerprint 0000000000000106
set method=td
set batch=td lambda 0 n-step 1 trace accumulating gamma 1
set bins=state 0
values state
gamma 1
trained 2
by-steps
weights 3
0
2
1
states 2
A
B
ends 4
0
0
1
0
keys 8
0
0
1
0
1
0
1
0
targets 6
1
1
0
2
1
1
links 3
1
2
1
checksum 337853cc969802e3
