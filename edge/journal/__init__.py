"""The journal: one SQLite file with every verdict, every event and the pictures of rejects."""
