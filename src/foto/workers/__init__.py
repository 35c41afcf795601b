"""Where the shards of a large corpus are worked on: this machine's cores, or a Dask cluster."""
