tdpredict-learner 1
problem chain.csv
fingerprint 114f21de933d888b
set start=A
values state
gamma 1
trained 1
net range 0
net input i auto
net output o 1 logistic
net project i o
weights 3
0.0625
0.125
-0
checksum f135ee3758dd24cb
