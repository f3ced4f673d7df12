"""The pages on the left side of the window, which show the data. No page imports another."""
