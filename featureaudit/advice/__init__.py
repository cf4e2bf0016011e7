"""One decision per column, and the recipe that carries the decisions out."""
