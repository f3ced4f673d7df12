"""The explanation of one prediction: the support vectors' contributions and their sum."""
