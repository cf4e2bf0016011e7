"""Where rows come from: files, workbooks, frames, databases and Delta tables."""
