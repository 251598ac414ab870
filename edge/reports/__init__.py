"""Reports and exports of the journal, for a quality manager."""
