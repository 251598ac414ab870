"""Judging one frame against a standard. Pure: arrays and frozen records in, a result out."""
