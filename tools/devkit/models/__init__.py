"""Reference models and their sample inputs, made on first use and cached."""
