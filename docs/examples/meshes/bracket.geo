// An angle bracket with a hole, in millimetres. Make it with: gmsh -3 bracket.geo
Point(1) = {0, 0, 0}; Point(2) = {80, 0, 0}; Point(3) = {80, 20, 0}; Point(4) = {35, 20, 0};
Point(5) = {35, 35, 0}; Point(6) = {20, 35, 0}; Point(7) = {20, 60, 0}; Point(8) = {0, 60, 0};
Point(9) = {60, 10, 0}; Point(10) = {65, 10, 0}; Point(11) = {60, 15, 0}; Point(12) = {55, 10, 0}; Point(13) = {60, 5, 0};
Line(1) = {1, 2}; Line(2) = {2, 3}; Line(3) = {3, 4}; Circle(4) = {4, 5, 6};
Line(5) = {6, 7}; Line(6) = {7, 8}; Line(7) = {8, 1};
Circle(8) = {10, 9, 11}; Circle(9) = {11, 9, 12}; Circle(10) = {12, 9, 13}; Circle(11) = {13, 9, 10};
Curve Loop(1) = {1:7}; Curve Loop(2) = {8:11};
Plane Surface(1) = {1, 2};
Recombine Surface{1};
solid[] = Extrude {0, 0, 16} { Surface{1}; Layers{2}; Recombine; };

Physical Volume("steel") = {solid[1]};
Physical Surface("wall") = {solid[8]};
Physical Surface("tip") = {solid[3]};

Mesh.MeshSizeMax = 9;
Mesh.MinimumCirclePoints = 9;
Mesh.RecombinationAlgorithm = 3;
Mesh.ElementOrder = 2;
Mesh.MshFileVersion = 4.1;
