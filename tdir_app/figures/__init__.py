"""Plotly figures. They know the core, and nothing of Gradio.

On the page, a colour written "var(--accent)" is the theme's, and a point's custom data is the
search that clicking it runs.
"""
