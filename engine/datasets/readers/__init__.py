"""From a file's bytes, or from a Python object, to a RawTable. Each format has one reader, which `registry` selects."""
