// The unit cube as one cell. Its reference axes are x, y and z.
Point(1) = {0, 0, 0};
line[] = Extrude {1, 0, 0} { Point{1}; Layers{1}; };
square[] = Extrude {0, 1, 0} { Curve{line[1]}; Layers{1}; Recombine; };
If (dimension == 3)
  cube[] = Extrude {0, 0, 1} { Surface{square[1]}; Layers{1}; Recombine; };
  Physical Volume(1) = {cube[1]};
Else
  Physical Surface(1) = {square[1]};
EndIf
