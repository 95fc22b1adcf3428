tdpredict-learner 2
problem once.csv
fingerprint 7e87352a58412d5f
values state
gamma 1
trained 3
names 1
x
matrix 3
0
0
2
weights 2
0
3
sums 8
0
0
0
12
0
36
0
2
checksum a16f8b3419ba5249
