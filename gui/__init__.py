"""The Qt interface. `app` starts it, and `window` connects the page on the left to the tabs on the right."""
