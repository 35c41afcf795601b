"""FoTo, WTM and PLSV. `pipeline` leads from a corpus to a result; the other modules follow the papers' equations."""
