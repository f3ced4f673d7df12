"""Solvers for one subproblem: LIBSVM, and a warm-started Newton method. No other package calls LIBSVM."""
