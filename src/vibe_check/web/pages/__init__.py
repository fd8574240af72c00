"""One module for each part of the dashboard. A page reads the request, calls the mentor, and renders."""
