"""The main window and its menus: the only package that connects pages and tabs."""
