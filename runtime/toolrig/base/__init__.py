"""What every other layer uses: errors, the base of all models, results, threads, signals and atomic writes."""
