"""The interactive map: as an offline page, as the server's page and in a notebook. Its source is in viewer/."""
