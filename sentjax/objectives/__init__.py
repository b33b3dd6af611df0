"""The papers' equations as pure functions of one example's arrays, and their closed-form derivatives."""
