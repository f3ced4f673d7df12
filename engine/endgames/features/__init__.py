"""Numeric features of positions. `feature_sets` names them; `krk` and `kpk` hold their formulas."""
