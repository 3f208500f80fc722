#include <p4est_to_p8est.h>
#include <p8est_extended.h>
#include <p8est_io.h>

#include "p4est_adapt.inc"
