"""The data page: the rows of a table, with the model's predictions."""
