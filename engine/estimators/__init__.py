"""`TunedSVC` and `TunedSVR`: replacements for scikit-learn's `GridSearchCV(SVC())` and `GridSearchCV(SVR())`.

Only this package requires scikit-learn. It is documented in docs/scikit-learn.md.
"""

from .classes import TunedSVC, TunedSVR

__all__ = ["TunedSVC", "TunedSVR"]
