"""A real Prefect server with real schedules, and a real Dask cluster."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import psutil
import requests
import yaml
from conftest import GIBBSDB, ROOT, measurements, one
from distributed import LocalCluster

from gibbsdb.chem.feature_ids import Drawn
from gibbsdb.chem.features import substructure_features
from gibbsdb.chem.quantum.mopac import Pm7
from gibbsdb.jobs import inbox
from gibbsdb.parallel import map_in_workers
from gibbsdb.store import server
from gibbsdb.store.quantum import run_method
from gibbsdb.store.writing import writing

COMPOUNDS = "glucose sucrose citrate malate succinate fumarate tryptophan tyrosine adenosine G6P F6P lactate".split()  # noqa: SIM905
WAITING = """SELECT count(*) FROM pg_locks JOIN pg_database d ON d.oid = database
             WHERE NOT granted AND datname = current_database()"""


def wait_for(condition, process, seconds=400):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.2)
    return result


def test_a_schedule_picks_up_a_file_retrains_and_promotes(scratch, write, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    write("measurements/new.csv", measurements(scratch))
    write("measurements/broken.csv", "reaction\nG6P = F6P")
    schedules = ["--ingest-cron", "* * * * * 0,30", "--retrain-cron", "* * * * * 15,45", "--predict-cron", "off"]
    serving = subprocess.Popen([GIBBSDB, "serve", "--inbox", tmp_path, "--port", str(port), *schedules])

    def ask(path, **filters):
        secret = tuple((server.home() / "prefect/auth").read_text().split(":"))
        return requests.post(f"http://127.0.0.1:{port}/api/{path}/filter", json=filters, auth=secret, timeout=60).json()

    try:
        wait_for(lambda: one(scratch, "SELECT count(*) FROM promotions WHERE reason LIKE 'no worse%'"), serving)
        summary, *_ = wait_for(lambda: [item for item in ask("artifacts") if item["key"] == "gibbsdb-retrain"], serving)
        assert "is promoted" in summary["data"]

        def tasks(name, state):
            return ask("task_runs", task_runs={"name": {"any_": [name]}, "state": {"type": {"any_": [state]}}})

        for stage in ("speciate", "fit", "evaluate", "predict", "seal"):
            wait_for(partial(tasks, f"{stage} gp", "COMPLETED"), serving)
        (good,), (bad, *_) = tasks("load new.csv", "COMPLETED"), tasks("load broken.csv", "FAILED")
        assert (good["run_count"], bad["run_count"]) == (1, 2)
        assert {deployment["name"] for deployment in ask("deployments")} == {"ingest", "retrain", "predict", "qc"}
        assert ask("flow_runs", flow_runs={"name": {"like_": "retrain 20"}})  # unfiltered, future runs fill the page
        assert requests.post(f"http://127.0.0.1:{port}/api/flows/filter", timeout=60).status_code == 401
    finally:
        serving.terminate()
        serving.wait()
    assert one(scratch, "SELECT count(*) FROM sources WHERE name = 'measurements'") == 1
    assert len(scratch.sql("SELECT * FROM runs WHERE model = 'gp'")) == 2
    with socket.socket() as probe:
        assert probe.connect_ex(("127.0.0.1", port))


def test_a_flow_runs_again_after_prefects_server_died_during_it(scratch, connection, write, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    write("inbox/reactions/new.csv", "reaction\nG6P = F6P")
    home = tmp_path / "home"
    schedules = [word for job in ("ingest", "retrain", "predict", "qc") for word in (f"--{job}-cron", "off")]
    command = [GIBBSDB, "serve", "--inbox", tmp_path / "inbox", "--port", str(port), *schedules]
    environment = {key: value for key, value in os.environ.items() if key != "PREFECT_HOME"}
    environment |= {"GIBBSDB_HOME": str(home), "PREFECT_RUNNER_POLL_FREQUENCY": "1"}

    def api(method, path, **body):
        with suppress(requests.ConnectionError, FileNotFoundError):
            secret = tuple((home / "prefect/auth").read_text().split(":"))
            address = f"http://127.0.0.1:{port}/api/{path}"
            while (reply := requests.request(method, address, json=body, auth=secret, timeout=60)).status_code == 503:
                time.sleep(0.2)  # its SQLite file is locked
            assert reply.ok or reply.status_code == 404, reply.text
            return reply.json() if reply.ok and reply.content else None

    def deployed():
        return api("GET", "deployments/name/gibbsdb-ingest/ingest")

    def start_run():
        return api("POST", f"deployments/{deployment}/create_flow_run", state={"type": "SCHEDULED"})["id"]

    def outcome(run):
        found = api("GET", f"flow_runs/{run}")
        return None if found["state_type"] in ("SCHEDULED", "PENDING", "RUNNING") else found["state_name"]

    def kill_everything():
        for process in [psutil.Process(serving.pid), *psutil.Process(serving.pid).children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        serving.wait()

    serving = subprocess.Popen(command, env=environment)
    try:
        deployment = wait_for(deployed, serving)["id"]
        with writing(connection):  # which keeps the first run at work
            start_run()
            wait_for(lambda: one(scratch, WAITING), serving)
            overlapping = start_run()
            assert wait_for(lambda: outcome(overlapping), serving) in ("Skipped", "Cancelled")
            # Also leave a slot stuck, as a deployment with one of Prefect's own limits would.
            api("PATCH", f"deployments/{deployment}", concurrency_limit=1, description="before the kill")
            api("PATCH", f"v2/concurrency_limits/deployment:{deployment}", active_slots=1)
            assert deployed()["global_concurrency_limit"]["active_slots"] == 1
            kill_everything()
            serving = subprocess.Popen(command, env=environment)
        wait_for(lambda: (found := deployed()) and found["description"] != "before the kill", serving)
        later = start_run()
        assert wait_for(lambda: outcome(later), serving) == "Completed"
        assert one(scratch, "SELECT count(*) FROM sources WHERE name = 'reactions'") == 1

        # The pages are served from the home, where the user can write, and not from inside Prefect's package.
        assert requests.get(f"http://127.0.0.1:{port}/", timeout=60).ok and list(home.rglob("index.html"))
    finally:
        kill_everything()


def test_the_image_keeps_prefects_pages_where_its_user_can_write():
    assert "PREFECT_SERVER_UI_STATIC_DIRECTORY=/home/gibbsdb/" in (ROOT / "docker/gibbsdb.Dockerfile").read_text()


def test_dask_gives_the_same_results_and_survives_a_killed_worker(scratch, cli):
    from gibbsdb.flows.cluster import on_cluster

    computed = "SELECT count(*) FROM qc_energies WHERE source_id IS NULL"
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        jobs = [Drawn("C" * length + "O", str(length)) for length in range(1, 30)]
        with on_cluster(cluster.scheduler_address):
            spread = map_in_workers(substructure_features, jobs, "features", batch=5, local_below=0)
        assert cluster.scheduler.n_tasks == 6
        assert [one.ids.tolist() for one in spread] == [substructure_features(job).ids.tolist() for job in jobs]

        batch = subprocess.Popen([GIBBSDB, "qc", *COMPOUNDS, "--dask", cluster.scheduler_address])
        assert wait_for(lambda: one(scratch, computed), batch) < len(COMPOUNDS)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        assert batch.wait() == 0
    on_dask = scratch.sql("SELECT smiles, energy_kj_mol FROM qc_energies WHERE source_id IS NULL AND failure IS NULL")
    assert len(on_dask) == one(scratch, computed) == len(COMPOUNDS)
    smiles, energy = on_dask.iloc[0]
    assert run_method(smiles, Pm7()).energy_kj_mol == energy


def test_the_flows_answer_files_and_compute_batches(scratch, cli, write, tmp_path):
    inbox.prepare(tmp_path)
    write("predict/bad.csv", "no such column\n1")
    write("predict/good.csv", "reaction\nG6P = F6P")
    seeds = write("seeds.csv", "smiles\nCC(=O)CF")
    assert cli("expand", "--seeds", seeds, "--no-train").code == 0
    script = f"""
from pathlib import Path
from gibbsdb.flows import scheduled
from gibbsdb.jobs import quantum
quantum._JOBS_PER_BATCH, quantum._MAX_CALIBRATING_ATOMS = 4, 0
print(scheduled.qc(batch=3))
scheduled.predict(Path({str(tmp_path)!r}))"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    # Three reagents, and the ketone with its alcohol and amine.
    assert "['batch 1: 4 calculations', 'batch 2: 2 calculations']" in result.stdout, result.stderr
    assert result.returncode == 1 and "predict/bad.csv" in result.stderr
    assert [path.name.split(".")[0] for path in (tmp_path / "predictions").iterdir()] == ["good"]


def test_the_compose_file_has_no_open_port_and_no_default_password():
    text = (ROOT / "docker-compose.yml").read_text()
    services = yaml.safe_load(text)["services"]
    assert all(port.startswith("127.0.0.1:") for service in services.values() for port in service.get("ports", []))
    assert all("healthcheck" in services[name] for name in ("postgres", "prefect", "worker", "web"))
    assert text.count("_PASSWORD:?") == text.count("${") > 0
