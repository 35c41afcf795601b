"""The interactive map: as an offline page, behind a local server and in a notebook. Its source is in viewer/."""
