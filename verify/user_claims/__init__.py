"""The functions with which users state claims of their own."""
