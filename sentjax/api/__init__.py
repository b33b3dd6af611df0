"""`train` and the scikit-learn estimators."""
