"""Charts drawn as SVG. `templates/explore.js` draws the same data with plotly."""
