"""The fit of closepack's default force field, `shaped`, to crystals and dimers."""
