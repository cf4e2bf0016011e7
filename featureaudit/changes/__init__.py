"""What differs between an audit and the one before it."""
