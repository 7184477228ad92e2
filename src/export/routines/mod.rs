//! A model as Fortran source for solvers' user routines.
