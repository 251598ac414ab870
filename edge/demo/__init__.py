"""`inkwatch demo`: the real service on a simulated line."""
