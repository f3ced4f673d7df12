"""The tabs on the right side of the window, one module or package each. No tab imports another."""
