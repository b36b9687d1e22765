"""Search a photograph archive by what is in it and when it is from."""

import os

# TDIR reports to nobody. These libraries read their switches once, on import.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
