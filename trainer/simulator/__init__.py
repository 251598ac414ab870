"""Printed parts under lamps and cameras, computed from spectra."""
