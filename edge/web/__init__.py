"""The operator's page. It runs in a process of its own, so that it never holds up a part."""
