"""Population searches, all behind the interface in search.py."""
