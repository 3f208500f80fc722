// [0, 4] x [0, 1] x [0, 1] in 2 x 1 x 2 cells, periodic in x. The halves are two materials.
Point(1) = {0, 0, 0};
line[] = Extrude {0, 1, 0} { Point{1}; };
inlet[] = Extrude {0, 0, 1} { Curve{line[1]}; };
left[] = Extrude {2, 0, 0} { Surface{inlet[1]}; };
right[] = Extrude {2, 0, 0} { Surface{left[0]}; };
Transfinite Curve{:} = 3;
Transfinite Curve{Curve In BoundingBox{-1, -1, -0.1, 5, 2, 0.1}} = 2;
Transfinite Curve{Curve In BoundingBox{-1, -1, 0.9, 5, 2, 1.1}} = 2;
Transfinite Surface{:};
Recombine Surface{:};
Transfinite Volume{:};
Periodic Surface{right[0]} = {inlet[1]} Translate {4, 0, 0};

Physical Surface("inlet", 1) = {inlet[1]};
Physical Surface("outlet, far end", 2) = {right[0]};
Physical Surface("both ends", 3) = {inlet[1], -right[0]};
Physical Surface("weld", 4) = {left[0]};
If (!Exists(skin_only))
  Physical Volume("steel", 1) = {left[1]};
  Physical Volume("cast iron", 2) = {right[1]};
  Physical Volume("all", 7) = {left[1], right[1]};
EndIf
