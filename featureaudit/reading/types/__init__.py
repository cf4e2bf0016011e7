"""From cells to typed values: numbers, dates, booleans and missing."""
