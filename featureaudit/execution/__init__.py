"""Where the work on partitions runs: on this machine's threads, or on a Dask cluster."""
