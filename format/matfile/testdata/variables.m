% Saves the same variables in each of Octave's formats: octave variables.m
X = [1.5 -2 3; 4 NaN Inf];
y = [1 0 1];
one = 7;
cube = reshape(1:24, 2, 3, 4);
small = int16([1 -2; 3 4]);
narrow = single([0.1 0.2]);
flags = [true false; false false];
few = sparse([1 3], [2 1], [5 6], 3, 2);
picks = few > 5;
steps = 1:2:7;
unit = eye(2, 3);
order = eye(3)(:, [2 3 1]);
none = [];
z = [1+2i 3];
word = "two\n# name: lines";
padded = ["ab "; "cde"];
names = {"cat"; ""; "Żubr"};
mixed = {1, "a"; {2}, [3 4]};
s.X = [1 2; 3 4];
s.inner.y = [5; 6];
many = struct("a", {1, 2});
letters = ["a"; "b"; "c"];
last = 9;
save -v6 octave6.mat
save -v7 octave7.mat
save -v4 octave4.mat X y one few z padded last
save -binary binary.mat one
f = @(v) v + one;
global everywhere
everywhere = [1 2];
save_header_format_string("# Created by Octave");
save -text text.mat
