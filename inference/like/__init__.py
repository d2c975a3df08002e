"""New text in users' own pictures: `--like` and `--infer_type edit`."""
