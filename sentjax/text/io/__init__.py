"""File readers and writers, with detection of formats, columns and label scales."""
