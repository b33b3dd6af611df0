"""Domain-independent utilities: errors, options, paths, atomic writes, the compilation cache and threads."""
