"""From a source file or a notebook to a module, skipping the statements that fail."""
