"""The service that `inkwatch run` starts: a camera, a job and the PLC, joined in a loop."""
