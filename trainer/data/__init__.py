"""Labelled frames: labels.csv, folds, features and pairs."""
