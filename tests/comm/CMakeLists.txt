# These tests are part of the program in ../linalg.
