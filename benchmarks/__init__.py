"""`make bench`: Torpor beside Kopf, on a real API server. docs/performance.md has the method."""
