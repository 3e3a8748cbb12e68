"""Thin Prefect wiring. Importing this package sets Prefect's defaults, so it comes before Prefect does."""

import os

from gibbsdb.store import server

os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")
if not os.environ.get("PREFECT_API_URL") and not os.environ.get("PREFECT_PROFILE"):
    os.environ.setdefault("PREFECT_HOME", str(server.folder("prefect")))
    os.environ.setdefault("PREFECT_SERVER_EPHEMERAL_ENABLED", "true")
    # It takes up to 13 s to start on an idle machine, against a default limit of 20.
    os.environ.setdefault("PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS", "300")
