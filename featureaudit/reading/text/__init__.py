"""From bytes to named cells: encoding, dialect, header and footer."""
