// The unit square in triangles, periodic in x.
Point(1) = {0, 0, 0, 0.4};
Point(2) = {1, 0, 0, 0.4};
Point(3) = {1, 1, 0, 0.4};
Point(4) = {0, 1, 0, 0.4};
Line(1) = {1, 2};
Line(2) = {2, 3};
Line(3) = {4, 3};
Line(4) = {1, 4};
Curve Loop(1) = {1, 2, -3, -4};
Plane Surface(1) = {1};
Periodic Curve{2} = {4} Translate{1, 0, 0};
Physical Surface(1) = {1};
Physical Curve(2) = {2, 4};
Physical Curve(3) = {1, 3};
