"""Made-up parts for the demo, for trials of a job, for tests and for the simulator."""
