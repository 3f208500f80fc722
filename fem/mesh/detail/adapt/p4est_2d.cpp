#include <p4est_extended.h>
#include <p4est_io.h>

#include "p4est_adapt.inc"
