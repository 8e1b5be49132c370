"""Delivery to a broker that may be down at any time."""
