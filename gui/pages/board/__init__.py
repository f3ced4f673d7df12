"""The Endgames page: the chess board, its decision map and its prediction card."""
