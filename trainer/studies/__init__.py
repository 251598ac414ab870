"""The papers' experiments on any data set: runs, their measures and the report."""
