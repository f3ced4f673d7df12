"""The SVM formulations: classification, regression and one-class. Each has an entry in `registry.TASKS`."""
