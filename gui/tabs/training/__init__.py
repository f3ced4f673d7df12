"""The training tab: the settings form, the live heatmap of the search, and the score curves."""
