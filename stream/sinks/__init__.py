"""Where the pipeline's outputs go: files, the terminal and Prometheus."""
