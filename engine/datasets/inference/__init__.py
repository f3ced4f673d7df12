"""From a RawTable to its layout. `summary` reads the cells once; the other modules see only summaries and options."""
