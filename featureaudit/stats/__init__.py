"""Pure maths on counts and arrays."""
