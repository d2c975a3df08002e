"""Each job's flags. Nothing heavy is imported, so that --help is quick."""
